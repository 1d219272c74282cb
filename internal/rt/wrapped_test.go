package rt_test

import (
	"testing"

	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

// The layer fails the process if it has refused a buffer.
func TestHostMemoryIsWrappedAsTheSpecificationSays(t *testing.T) {
	ot.WithoutChecks(t)
	const n = 1 << 17
	constant := ot.ReadOnlyPages(t, sample.Constant(n, int32(1)))
	if ot.Strict(t) == nil {
		return
	}
	dev, add := ot.Device(t), sample.Kernel(t, sample.AddSource, "add")
	array := func(on *ocl.Device, v int32) []int32 {
		s := ot.Must(buffers.Pinned[int32](on, n))
		copy(s, sample.Constant(n, v))
		return s
	}
	var shared int64
	wantInPlace := func(elements int) {
		t.Helper()
		if shared += 4 * int64(elements); dev.Stats().BytesShared != shared {
			t.Fatalf("%d bytes were used in place, want %d", dev.Stats().BytesShared, shared)
		}
	}

	c := array(dev, 9)
	ot.Check(t, add.Run(constant, ocl.Out(c), 1))
	ot.Equal(t, c, sample.Constant(n, int32(2)))
	wantInPlace(2 * n)

	// The second launch, and one on another device, can't wrap what the first still has.
	other := ot.Device(t, device.PoolLimit(12345))
	d, e := array(dev, 0), array(dev, 0)
	stalled, release := cltest.Stall(t)
	first := ot.Must(add.Start(c, d, 1))
	<-stalled
	second := ot.Must(add.Start(c[n/2:], e[:n/2], 2))
	ot.Check(t, ocl.Run(sample.AddSource, c[:n/2], e[n/2:], 2, ocl.On(other)))
	release()
	ot.Check(t, device.WaitAll(t.Context(), first, second))
	ot.Equal(t, d, sample.Constant(n, int32(3)))
	ot.Equal(t, e, sample.Constant(n, int32(4)))
	wantInPlace(2*n + n/2)

	// Nor can any launch wrap what a GPU has pinned.
	pinned := array(ot.Forced(t, ot.Staged), 5)
	ot.Check(t, add.Run(c, pinned, 1))
	ot.Equal(t, pinned, sample.Constant(n, int32(8)))
	wantInPlace(n)
}
