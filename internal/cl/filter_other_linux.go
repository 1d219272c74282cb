//go:build !amd64 && !arm64

package cl

// filterSignals has no filter for this processor, so guardSignals has to do.
func filterSignals(uintptr) {}
