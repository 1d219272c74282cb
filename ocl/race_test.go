//go:build race

package ocl_test

// raceDetector says that sync.Pool drops objects on purpose.
const raceDetector = true
