package queue_test

import (
	"bytes"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

const counting = `__kernel void count(__global int *x) { for (int i = 0; i < 200; i++) atomic_inc(&x[get_global_id(0)]); }`

// countAtOnce launches each program from a goroutine of its own, at ever new sizes,
// and with so many different offsets.
func countAtOnce(t *testing.T, offsets int, programs ...*ocl.Program) {
	var wg sync.WaitGroup
	for g, p := range programs {
		wg.Go(func() {
			for n := g + 2; n < 700; n += 3 {
				x, skip := make([]int32, n), n%offsets
				err := p.Run("count", x, ocl.GlobalSize(n-skip), ocl.GlobalOffset(skip), ocl.LocalSize(1))
				if err != nil || x[n-1] != 200 || x[0] != int32(200-200*skip) {
					t.Errorf("program %d gave %v, %v", g, x, err)
					return
				}
			}
		})
	}
	wg.Wait()
}

func TestProgramsThatAreOneToPoCL(t *testing.T) {
	ot.NotInShort(t, "only PoCL before 6 has the fault")
	if !ot.Isolate(t, ot.PoCL(t, "OCL_CACHE=off")...) {
		return
	}
	plain := ot.Must(ocl.Build(counting))
	var bundle bytes.Buffer
	ot.Check(t, plain.Export(&bundle))
	files := fstest.MapFS{"main.cl": {Data: []byte(`#include "count.h"`)}, "count.h": {Data: []byte(counting)}}
	countAtOnce(t, 2,
		plain,
		ot.Must(ocl.Build(counting+" // a comment")),
		ot.Must(ocl.Build(counting+"\n\n")),
		ot.Must(ocl.Build(counting+"\n#if 0\nint unused;\n#endif\n")),
		ot.Must(ocl.Build(counting, ocl.Define("UNUSED", 1))),
		ot.Must(ocl.BuildFS(files, "main.cl")),
		ot.Must(ocl.Load(&bundle)),
		ot.Must(ocl.LoadBinary(ot.Must(plain.Binary()), counting+" /* another */")),
	)
}

func TestOneProgramThatIsTwoToPoCL(t *testing.T) {
	ot.NotInShort(t, "only PoCL before 6 has the fault")
	if !ot.Isolate(t, ot.PoCL(t, "OCL_CACHE=off", "POCL_KERNEL_CACHE=0", "POCL_CACHE_DIR="+t.TempDir())...) {
		return
	}
	a, b := ot.Must(ocl.Build(counting)), ot.Must(ocl.Build(counting, ocl.On(ot.Device(t, device.PoolLimit(34567)))))
	ot.Check(t, a.Run("count", make([]int32, 1000), ocl.LocalSize(1))) // wide enough for all of b's, if they shared it
	countAtOnce(t, 1, b, b, b, b, b, b)
}

// These devices run a command on whichever thread makes it ready.
func TestDevicesWithoutThreads(t *testing.T) {
	ot.NotInShort(t, "it doesn't use the default device")
	// They are called cpu-minimal since PoCL 4, which also takes the old name.
	if !ot.Isolate(t, ot.PoCL(t, "POCL_DEVICES=basic basic")...) {
		return
	}
	time.AfterFunc(2*time.Minute, func() { panic("a deadlock in the driver") })
	var wg sync.WaitGroup
	for _, info := range ot.Must(device.List("pocl")) {
		dev := ot.Must(device.Open(strconv.Itoa(info.Index)))
		p := ot.Must(ocl.Build(counting, ocl.On(dev)))
		total := ot.Must(buffers.From(dev, make([]int32, 64)))
		var counted atomic.Bool
		wg.Go(func() {
			for !counted.Load() { // each queues a marker, likely behind a kernel that runs
				if err := dev.Finish(); err != nil {
					t.Error(err)
				}
			}
		})
		wg.Go(func() {
			defer counted.Store(true)
			for range 300 {
				if err := p.Run("count", total, ocl.LocalSize(1)); err != nil {
					t.Error(err)
				}
			}
			if got := sample.Read(t, total); !slices.Equal(got, sample.Constant(64, int32(300*200))) {
				t.Errorf("got %v", got)
			}
		})
	}
	wg.Wait()
}
