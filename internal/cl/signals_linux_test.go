package cl_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"os/signal"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
)

func TestGoSurvivesPoCL(t *testing.T) {
	ot.NotInShort(t, "it compiles with an empty cache")
	if !ot.Isolate(t, ot.PoCL(t, "POCL_CACHE_DIR="+t.TempDir(), "OCL_CACHE=off")...) {
		return
	}
	early := make(chan os.Signal, 1)
	signal.Notify(early, syscall.SIGUSR1)
	divide := func() {
		quotients := make([]int32, 1001)
		ot.Check(t, ocl.Run(`__kernel void div(__global int *q, int by) { q[get_global_id(0)] /= by; }`, quotients, 0))
	}
	divide()

	late := make(chan os.Signal, 1)
	signal.Notify(late, syscall.SIGINT, syscall.SIGTERM)
	for _, sig := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGINT} {
		ot.Check(t, syscall.Kill(os.Getpid(), sig))
		var got os.Signal
		select {
		case got = <-early:
		case got = <-late:
		case <-time.After(30 * time.Second):
		}
		if got != sig {
			t.Fatalf("sent %v, got %v", sig, got)
		}
	}
	divide()

	var data bytes.Buffer
	ot.Check(t, pprof.StartCPUProfile(&data))
	var recovered atomic.Int64
	var wg sync.WaitGroup
	pointers := make([]*int, 100)
	for range 64 {
		wg.Go(func() {
			for _, p := range pointers {
				func() {
					defer func() {
						if recover() != nil {
							recovered.Add(1)
						}
					}()
					*p = 1
				}()
			}
		})
	}
	for range 20 {
		sample.CheckMul(t, 1<<20, sample.RunMul) // with a build, and with PoCL's threads at work
	}
	wg.Wait()
	pprof.StopCPUProfile()
	if recovered.Load() != 6400 {
		t.Errorf("recovered %d of 6400 panics", recovered.Load())
	}
	if !bytes.Contains(ot.Must(io.ReadAll(ot.Must(gzip.NewReader(&data)))), []byte(t.Name())) {
		t.Error("the profile has no sample of this test")
	}
	divide()
}
