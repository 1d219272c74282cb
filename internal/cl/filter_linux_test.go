//go:build amd64 || arm64

package cl_test

import (
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"testing"
	"time"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

// untilDone repeats step on another goroutine until stop is called.
func untilDone(step func()) (stop func()) {
	done := make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() {
		for {
			step()
			select {
			case <-done:
				return
			case <-time.After(200 * time.Microsecond):
			}
		}
	})
	return func() {
		close(done)
		wg.Wait()
	}
}

func writeThrough(p *int) (recovered bool) {
	defer func() { recovered = recover() != nil }()
	*p = 1
	return false
}

// The drivers load, start, build and compile for a first launch while signals keep coming.
func TestSignalsFromTheFirstCallOn(t *testing.T) {
	if !ot.Isolate(t, "POCL_CACHE_DIR="+t.TempDir(), "OCL_CACHE=off") {
		return
	}
	signals := []os.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGFPE, syscall.SIGUSR1,
		syscall.SIGUSR2, syscall.SIGTERM, syscall.SIGXCPU, syscall.SIGXFSZ, syscall.SIGPIPE, syscall.SIGWINCH,
	}
	arrived := make(chan os.Signal, 1)
	signal.Notify(arrived, signals...)
	sent := 0
	defer untilDone(func() {
		sig := signals[sent%len(signals)]
		sent++
		if err := syscall.Kill(os.Getpid(), sig.(syscall.Signal)); err != nil {
			t.Error(err)
		}
		select {
		case got := <-arrived:
			if got != sig {
				t.Errorf("sent %v, got %v", sig, got)
			}
		case <-time.After(30 * time.Second):
			t.Errorf("%v never came", sig)
		}
	})()
	defer untilDone(func() {
		if !writeThrough(nil) {
			t.Error("a nil dereference didn't panic")
		}
	})()

	source := fmt.Sprintf(`__kernel void div(__global int *q, int by) { q[get_global_id(0)] /= by; } // %d`, os.Getpid())
	quotients := ot.Make(64, func(i int) int32 { return int32(7 * i) })
	ot.Check(t, ocl.Run(source, quotients, 7))
	ot.Equal(t, quotients, ot.Make(64, func(i int) int32 { return int32(i) }))
	if ot.Device(t).Info().Type == "cpu" && !ot.Traits(t).Simulator { // only there is it a signal; a simulator may report it
		ot.Check(t, ocl.Run(source, quotients, 0))
	}
}
