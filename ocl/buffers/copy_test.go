package buffers_test

import (
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

func TestCopyBetweenAnyDevices(t *testing.T) {
	ot.NotInShort(t, "it moves a gigabyte")
	devices := ot.AllDevices(t)
	if devices == nil {
		return
	}
	h := devices[0].Handles()
	devices = append(devices, ot.Must(device.Adopt(device.Handles{Device: h.Device, Context: h.Context})))
	const n = 5<<20 + 1 // more than one chunk
	data := ot.Make(n, func(i int) int32 { return int32(i) })
	for i, from := range devices {
		src, add := ot.Must(buffers.From(from, data)), sample.Kernel(t, sample.AddSource, "add", ocl.On(from))
		ot.Check(t, add.Enqueue(src, src, i)) // the copies must wait for it
		for _, to := range devices {
			dst := ot.Must(buffers.New[int32](to, n))
			calls := cltest.Count(func() { ot.Check(t, dst.CopyFrom(src)) })
			if direct := from.Handles().Context == to.Handles().Context; direct != (calls[cl.FnEnqueueCopyBuffer] == 1) {
				t.Errorf("from %s to %s: %v", from.Info().Name, to.Info().Name, calls)
			}
			ot.Equal(t, sample.Read(t, dst), ot.Make(n, func(j int) int32 { return int32(2*j + i) }))
			dst.Close()
		}
	}
}

// The fake is a device that doesn't share the host's memory.
func TestCopyThroughTheHost(t *testing.T) {
	if ot.Isolate(t, "OCL_DEVICE=") {
		cltest.UseFake()
		data := ot.Make(9<<20+1, func(i int) int32 { return int32(i) })
		dst := ot.Must(buffers.New[int32](ot.Device(t, device.PoolLimit(1)), len(data)))
		ot.Check(t, dst.CopyFrom(ot.Must(buffers.From(ot.Device(t), data))))
		ot.Equal(t, sample.Read(t, dst), data)
	}
}
