//go:build amd64 || arm64

package cl

import (
	"log/slog"
	"slices"
	"sync"

	"github.com/ebitengine/purego"
)

// A driver's LLVM installs one-shot handlers for most signals, at a moment of its
// own choosing (RegisterHandlers in its Signals.inc). From then on a nil
// dereference in Go, or a signal that os/signal awaits, ends the process. Putting
// Go's handlers back afterwards would leave a gap, so the driver's calls of
// sigaction go to a filter instead, which reports success and installs nothing.
// LLVM then believes that it has registered, and doesn't try again.
//
// The filter is in assembly, since any thread may call it.

// filteredSignals has a bit for each signal that LLVM takes: HUP, INT, QUIT, ILL,
// TRAP, ABRT, BUS, FPE, USR1, SEGV, USR2, TERM, XCPU, XFSZ and SYS.
//
//nolint:unused // the filter reads it
const filteredSignals = 1<<1 | 1<<2 | 1<<3 | 1<<4 | 1<<5 | 1<<6 | 1<<7 | 1<<8 | 1<<10 | 1<<11 | 1<<12 | 1<<15 | 1<<24 | 1<<25 | 1<<31

var (
	sigactionFilter uintptr // the filter's address, which the assembly sets
	libcSigaction   uintptr // what the filter calls; set once, before any slot leads to it

	filterMu sync.Mutex
	filtered = map[uintptr]bool{} // guarded by filterMu: the drivers that were seen to
)

// filterSignals keeps a loaded driver's LLVM from replacing Go's signal
// handlers. It leaves a driver without LLVM as it is.
func filterSignals(driver uintptr) {
	filterMu.Lock()
	defer filterMu.Unlock()
	if libcSigaction == 0 {
		libcSigaction = symbol(purego.RTLD_DEFAULT, "sigaction")
	}
	own := linkMapOf(driver)
	if filtered[driver] || own == nil || libcSigaction == 0 {
		return
	}
	filtered[driver] = true
	// LLVM is often linked in without its names, but it shows by setting a signal stack.
	compilers := slices.DeleteFunc(withDependencies(own), func(m *linkMap) bool { return m.slots("sigaltstack") == nil })
	if len(compilers) == 0 {
		return
	}
	for _, m := range append(compilers, own) {
		for _, slot := range m.slots("sigaction") {
			if err := m.store(slot, sigactionFilter); err != nil {
				slog.Debug("ocl: a driver's signal handlers can only be removed afterwards", "error", err)
			}
		}
	}
}

// withDependencies returns a library and all that it needs, which then stay loaded.
func withDependencies(root *linkMap) []*linkMap {
	all := []*linkMap{root}
	for i := 0; i < len(all); i++ {
		for _, name := range all[i].needed() {
			lib, err := openWith(name, ifLoaded)
			if err != nil {
				continue
			}
			if m := linkMapOf(lib); m != nil && !slices.Contains(all, m) {
				all = append(all, m)
			}
		}
	}
	return all
}
