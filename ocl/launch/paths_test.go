package launch_test

import (
	"runtime"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	"github.com/oclrun/oclrun/internal/driver"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/internal/rt/transfer"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

func TestSizesAroundEveryThreshold(t *testing.T) {
	ot.EachPath(t, func(t *testing.T, dev *ocl.Device) {
		sizes := &driver.UsualSizes
		thresholds := []int{4096, 16 << 10, driver.StageFrom, sizes.StagedChunk() / 2, sizes.StagePlainFrom, 4 * min(runtime.GOMAXPROCS(0), transfer.MaxStagers) * sizes.StagedChunk()}
		add := sample.Kernel(t, sample.AddSource, "add", ocl.On(dev))
		for _, bytes := range thresholds[:ot.Scale(t, shorter(len(thresholds), 3), 1)] {
			for _, shift := range []int{-1, 0, 1} { // of the length, and of the start too
				n := bytes/4 + shift
				source := ot.Make(n+3, func(i int) int32 { return int32(i) })
				a, whole := source[1+shift:][:n], sample.Constant(n+3, int32(5))
				c, want := whole[1+shift:][:n], sample.Constant(n+3, int32(5))
				expect := func(f func(i int) int32) {
					t.Helper()
					copy(want[1+shift:], ot.Make(n, f))
					ot.Equal(t, whole, want)
				}
				ot.Check(t, add.Run(a, c, 1))
				expect(func(i int) int32 { return a[i] + 6 })
				ot.Check(t, add.Run(a, ocl.In(c), 1))
				expect(func(i int) int32 { return a[i] + 6 })
				ot.Check(t, add.Run(a, ocl.Out(c), 2))
				expect(func(i int) int32 { return a[i] + 2 })
				ot.Check(t, add.Run(c, c, 0))
				expect(func(i int) int32 { return 2*a[i] + 4 })

				b := ot.Must(buffers.New[int32](dev, n+1))
				ot.Check(t, b.WriteAt(a, 1))
				ot.Check(t, b.ReadAt(c, 1))
				expect(func(i int) int32 { return a[i] })
				b.Close()
			}
		}
	})
}

// On PoCL a misaligned vector access would end the process.
func TestMisalignedSlices(t *testing.T) {
	const cast = `__kernel void k(__global float *x) { ((__global float16 *)x)[get_global_id(0)] *= 2; }`
	const typed = `__kernel void k(__global float16 *x) { x[get_global_id(0)] *= 2; }`
	ot.EachPath(t, func(t *testing.T, dev *ocl.Device) {
		whole := ot.Must(buffers.Pinned[float32](dev, 2048))
		for _, start := range []int{0, 1, 4, 8, 16, 32} {
			x := whole[start:][:1024]
			copy(x, sample.Ramp(1024))
			ot.Check(t, ocl.Run(cast, x, ocl.GlobalSize(64), ocl.On(dev)))
			ot.Check(t, ocl.Run(typed, x, ocl.On(dev)))
			ot.Equal(t, x, ot.Make(1024, func(i int) float32 { return 4 * float32(i%1000+1) }))
		}
	})
}

func TestNoNeedlessTransfer(t *testing.T) {
	compilesMuch(t)
	dev := ot.Forced(t, ot.Copied)
	const n = 100
	for body, want := range map[string][2]int64{ // elements uploaded and downloaded
		"c[i] = a[i];":                    {n, n},
		"c[i] += a[i];":                   {2 * n, n},
		"if (i % 2) c[i] = a[i];":         {2 * (n - 1), n - 1},
		"c[i] = 1;":                       {0, n},
		"a[i] = 1; c[i] = a[i];":          {0, 2 * n},
		"if (c[i] < 0) return; a[i] = 1;": {2 * n, n},
	} {
		source := "__kernel void k(__global float *a, __global float *c) { size_t i = get_global_id(0); " + body + " }"
		before := dev.Stats()
		ot.Check(t, ocl.Run(source, sample.Ramp(n), sample.Ramp(n), ocl.On(dev)))
		after := dev.Stats()
		if got := [2]int64{(after.BytesToDevice - before.BytesToDevice) / 4, (after.BytesFromDevice - before.BytesFromDevice) / 4}; got != want {
			t.Errorf("%s moved %v elements, want %v", body, got, want)
		}
	}
	calls := cltest.Count(func() {
		ot.Check(t, sample.RunMul(sample.Ramp(n), sample.Ramp(n), ocl.Out(sample.Ramp(n)), ocl.On(dev)))
	})
	if calls[cl.FnEnqueueFillBuffer] > 0 {
		t.Error("an array that is overwritten whole was zeroed first")
	}
}

func TestLargeCallHoldsNoCopy(t *testing.T) {
	ot.NotOnOclgrind(t, "too slow")
	n := shorter(64<<20, 9<<20) // more bytes than the staging chunks have
	for _, dev := range []*ocl.Device{ot.Device(t), ot.Forced(t, ot.Staged)} {
		a, wide, c := sample.Constant(n, float32(3)), sample.Constant(n, 2.0), make([]float32, n)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		ot.Check(t, sample.RunMul(a, ocl.Convert(wide), c, ocl.On(dev)))
		runtime.ReadMemStats(&after)
		if extra := after.TotalAlloc - before.TotalAlloc; extra > uint64(min(max(runtime.GOMAXPROCS(0), 2), transfer.MaxStagers)*driver.UsualSizes.Staging+driver.UsualSizes.StagedChunk()) {
			t.Errorf("the call allocated %d bytes", extra)
		}
		ot.Equal(t, c, sample.Constant(n, float32(6)))
	}
}

func TestFastestPathIsTaken(t *testing.T) {
	ot.WithoutChecks(t)
	ot.NotOnOclgrind(t, "too slow")
	const n = 1 << 20
	dev := ot.Device(t)
	before := dev.Stats().BytesShared
	sample.CheckMul(t, n, sample.RunMul)
	if shared := dev.Stats().BytesShared - before; dev.Info().SharesMemory != (shared == 3*4*n) {
		t.Errorf("%d bytes were used in place", shared)
	}

	staged := ot.Forced(t, ot.Staged)
	small := cltest.Count(func() {
		sample.CheckMul(t, 1000, func(args ...any) error { return sample.RunMul(append(args, ocl.On(staged))...) })
	})
	if n := small[cl.FnEnqueueWriteBuffer]; n != 1 {
		t.Errorf("two small inputs took %d transfers", n)
	}
	writes := func(x []float32) int {
		copy(x, sample.Ramp(n))
		calls := cltest.Count(func() { ot.Check(t, sample.RunMul(x, x, x, ocl.On(staged))) })
		ot.Equal(t, x, sample.Squares(sample.Ramp(n)))
		return calls[cl.FnEnqueueWriteBuffer]
	}
	if plain, pinned := writes(make([]float32, n)), writes(ot.Must(buffers.Pinned[float32](staged, n+5))[5:]); plain < 2 || pinned != 1 {
		t.Errorf("a plain slice took %d writes, a pinned one %d", plain, pinned)
	}
}
