package rt_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

func TestFakeAllocationWaitsForACleanupAtWork(t *testing.T) {
	ot.OnFake(t, []cltest.Vendor{cltest.Unknown}, func(t *testing.T, _ *cltest.Fake) {
		dev := ot.Device(t, device.MemoryLimit(1<<20))
		var releasing atomic.Bool
		cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
			if fn == cl.FnReleaseMemObject && !releasing.Swap(true) {
				time.Sleep(200 * time.Millisecond)
			}
			return cl.Call(fn, args)
		})
		ot.Must(buffers.New[byte](dev, 600<<10))
		ot.Eventually(t, "the cleanup", releasing.Load)
		_, err := buffers.New[byte](dev, 600<<10)
		ot.Check(t, err)
	})
}

func TestOpIsUsableAfterARefusedHold(t *testing.T) {
	dev := ot.Device(t)
	closed, open := ot.Must(buffers.New[int32](dev, 1)), ot.Must(buffers.New[int32](dev, 1))
	defer open.Close()
	uses := func(b *buffers.Buffer[int32]) []rt.Use { return []rt.Use{{Mem: ot.Must(rt.HandleOf(b).Mem())}} }
	o := rt.Op{Dev: (*rt.Handle)(dev).Device(), Uses: uses(closed)}
	closed.Close()
	ot.Refused(t, o.Hold(), "after Close")
	o.Uses = uses(open)
	ot.Check(t, o.Hold())
	o.End()
}
