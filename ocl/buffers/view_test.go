package buffers_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

const incrementSource = `__kernel void increment(__global int *x) { x[get_global_id(0)]++; }`

func TestViewOfAViewHasItsOwnSize(t *testing.T) {
	whole := ot.Must(buffers.New[int32](ot.Device(t), 2048))
	inner := ot.Must(ot.Must(whole.View(0, 1024)).View(0, 1024))
	if size := ot.Must(cl.Mem(inner.Handle()).Number(cl.MemSize)); size != 4*1024 {
		t.Errorf("the kernel would get %d bytes", size)
	}
	runtime.KeepAlive(inner)
}

// PoCL 7 aborts if a sub-buffer is destroyed while a command on its parent is being queued.
func TestViewsComeAndGoDuringWorkOnTheirParent(t *testing.T) {
	const n = 1024
	rounds := 2000
	if ot.Traits(t).Simulator {
		rounds = 5
	}
	dev, increment := ot.Device(t), sample.Kernel(t, incrementSource, "increment")
	whole := ot.Must(buffers.New[int32](dev, 4*n))
	ot.Check(t, increment.Run(whole))
	handles := cl.Live()
	var wg sync.WaitGroup
	for g, useParent := range []func() error{
		func() error { return increment.Run(whole) },
		func() error { return increment.Enqueue(whole) },
		func() error { return whole.ReadAt(make([]int32, 1), 0) },
	} {
		wg.Go(func() {
			for i := range rounds {
				view := ot.Must(whole.View((g+1)*n, (g+2)*n))
				err := increment.Enqueue(view)
				switch {
				case i%100 == 0:
					runtime.GC() // it frees the views that weren't closed
				case i%10 != 0:
					view.Close()
				}
				if err == nil {
					err = useParent()
				}
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	wg.Wait()
	ot.Equal(t, sample.Read(t, whole), append(sample.Constant(n, int32(1+2*rounds)), sample.Constant(3*n, int32(1+3*rounds))...))
	ot.Check(t, dev.Finish())
	ot.Eventually(t, "the sub-buffers to be released", func() bool { return cl.Live() < handles+100 })
	runtime.KeepAlive(whole)
}

// Checked mode passes a new sub-buffer of a pooled buffer each time.
func TestCheckedLaunchesInARow(t *testing.T) {
	increment, x := sample.Kernel(t, incrementSource, "increment", ocl.On(ot.Device(t, device.Checked()))), make([]int32, 1024)
	const rounds = 100
	for range rounds {
		ot.Check(t, increment.Run(x))
	}
	ot.Equal(t, x, sample.Constant(len(x), int32(rounds)))
}
