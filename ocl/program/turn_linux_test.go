package program_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	"github.com/oclrun/oclrun/internal/driver"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

// A turn belongs to an open file, so goroutines keep each other off in the same way as processes.
func TestBuildsOfOneTextTakeTurns(t *testing.T) {
	ot.NotOnOclgrind(t, "all its calls take turns")
	if !ot.Isolate(t, "POCL_CACHE_DIR="+t.TempDir(), "OCL_CACHE="+t.TempDir()) {
		return
	}
	build := func(source string) {
		dev := ot.Forced(t, func(traits *driver.Traits) { traits.BuildsShareFiles = true })
		p, err := ocl.Build(source, ocl.On(dev))
		if err == nil {
			err = p.Run("k", make([]int32, 4))
		}
		if err != nil {
			t.Error(err)
		}
	}
	build("__kernel void k(__global int *x) { x[get_global_id(0)] = 1; }") // it asks for the compiler's macros

	const binarySizes = 0x1165
	var busy, calls atomic.Int32
	cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
		if fn == cl.FnBuildProgram || fn == cl.FnCreateProgramWithBinary || fn == cl.FnGetProgramInfo && args[1] == binarySizes {
			defer busy.Add(-1)
			if calls.Add(1); busy.Add(1) > 1 {
				t.Errorf("%v ran beside another call on the same text", fn)
			}
			time.Sleep(20 * time.Millisecond) // for another to begin, if nothing holds it
		}
		return cl.Call(fn, args)
	})
	for range 2 { // from the source, and from the disk cache
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() { build("__kernel void k(__global int *x) { x[get_global_id(0)] = 2; }") })
		}
		wg.Wait()
	}
	if calls.Load() < 6 {
		t.Errorf("only %d calls were seen", calls.Load())
	}
}
