package ocl_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

// allDevices opens two of PoCL's devices, two sub-devices, and every other device of the machine.
func allDevices(t *testing.T) (all []*ocl.Device) {
	if !ot.Isolate(t, ot.PoCL(t, "POCL_DEVICES=pthread pthread")...) {
		return nil
	}
	for _, info := range ot.Must(ocl.Devices()) {
		all = append(all, ot.Must(ocl.Open(fmt.Sprint(info.Index))))
	}
	cpu := ot.Device(t)
	_, err := cpu.Partition(cpu.Info().ComputeUnits + 1)
	ot.Refused(t, err, "compute units")
	subs := ot.Must(cpu.Partition(1))
	if len(all) < 2 || len(subs) != cpu.Info().ComputeUnits || subs[0].Info().ComputeUnits != 1 {
		t.Fatalf("%d devices, %d sub-devices", len(all), len(subs))
	}
	return append(all, subs[:min(2, len(subs))]...)
}

func TestConcurrentBuildsForSeveralDevices(t *testing.T) {
	var wg sync.WaitGroup
	for d, dev := range allDevices(t) {
		for i := range 3 {
			wg.Go(func() {
				var v float64
				if err := ocl.Run(valueSource, &v, ocl.Define("VALUE", 10*d+i), ocl.On(dev)); err != nil || v != float64(10*d+i) {
					t.Errorf("%s: got %v, %v", dev.Info().Name, v, err)
				}
			})
		}
	}
	wg.Wait()
}

func TestCopyBetweenAnyDevices(t *testing.T) {
	devices := allDevices(t)
	if devices == nil {
		return
	}
	h := devices[0].Handles()
	devices = append(devices, ot.Must(device.Adopt(device.Handles{Device: h.Device, Context: h.Context})))
	const n = 5<<20 + 1 // more than one chunk
	data := ot.Make(n, func(i int) int32 { return int32(i) })
	for i, from := range devices {
		src, add := ot.Must(buffers.From(from, data)), kernel(t, addSource, "add", ocl.On(from))
		ot.Check(t, add.Enqueue(src, src, i)) // the copies must wait for it
		for _, to := range devices {
			dst := ot.Must(buffers.New[int32](to, n))
			calls := cltest.Count(func() { ot.Check(t, dst.CopyFrom(src)) })
			if direct := from.Handles().Context == to.Handles().Context; direct != (calls[cl.FnEnqueueCopyBuffer] == 1) {
				t.Errorf("from %s to %s: %v", from.Info().Name, to.Info().Name, calls)
			}
			ot.Equal(t, read(t, dst), ot.Make(n, func(j int) int32 { return int32(2*j + i) }))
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
		ot.Equal(t, read(t, dst), data)
	}
}
