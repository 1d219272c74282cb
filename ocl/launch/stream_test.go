package launch_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

const chunkSource = `
__kernel void stencil(__global const float *in, __global float *out, int w, int h) {
	int x = get_global_id(0), y = get_global_id(1);
	if (x >= w || y >= h) return;
	out[y * w + x] = in[max(y - 1, 0) * w + x] + in[y * w + min(x + 1, w - 1)] - in[min(y + 1, h - 1) * w + x];
}
__kernel void interior(__global const float *in, __global float *out, int w, int h) {
	int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
	if (x > 0 && y > 0 && x < w - 1 && y < h - 1) out[i] = in[i - w] + in[i + 1] - in[i + w];
}
__kernel void axpy(__global const float *x, __global float *y, float a) { size_t i = get_global_id(0); y[i] += a * x[i]; }
__kernel void reverse(__global const float *x, __global float *y, int n) { int i = get_global_id(0); y[n - 1 - i] = x[i]; }
__kernel void pairs(__global const float *x, __global float *y) { int i = get_global_id(0); y[2 * i] = x[i]; y[2 * i + 1] = x[i] * (5 - (int)sizeof __func__); }
__kernel void count(__global const float *x, __global int *bins) { atomic_inc(&bins[(int)x[get_global_id(0)] & 3]); }
__kernel void sums(__global const float *x, __global float *y) {
	__local float part[8];
	part[get_local_id(0)] = x[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	if (get_local_id(0) == 0) y[get_group_id(0)] = part[0] + part[3] + part[7] + get_group_id(0);
}
__kernel void sized(__global const float *x, __global float *y) { size_t i = get_global_id(0); y[i] = x[i] + get_global_size(0); }`

func wantStencil(in []float32, w, h int) []float32 {
	return ot.Make(w*h, func(i int) float32 {
		x, y := i%w, i/w
		return in[max(y-1, 0)*w+x] + in[y*w+min(x+1, w-1)] - in[min(y+1, h-1)*w+x]
	})
}

func noise(n int) []float32 {
	return ot.Make(n, func(i int) float32 { return float32(i * 7919 % 1013) })
}

// checkChunkKernels runs each kernel of chunkSource on arrays of w by h, and compares it with Go.
func checkChunkKernels(t *testing.T, p *ocl.Program, w, h int) {
	n := w * h
	x, old := noise(n), sample.Ramp(n)
	run := func(name string, y, want []float32, args ...any) {
		t.Helper()
		if err := p.Run(name, args...); err != nil || !slices.Equal(y, want) {
			t.Errorf("%s: %v, or a wrong result\n%v", name, err, ot.Must(ot.Must(p.Kernel(name)).Explain(args...)))
		}
	}
	y := slices.Clone(old)
	run("stencil", y, wantStencil(x, w, h), x, y, w, h)
	interior := func(border []float32) []float32 {
		return ot.Make(n, func(i int) float32 {
			if min(i%w, i/w) == 0 || i%w == w-1 || i/w == h-1 {
				return border[i]
			}
			return x[i-w] + x[i+1] - x[i+w]
		})
	}
	copy(y, old)
	run("interior", y, interior(old), x, y, w, h, ocl.GlobalSize(w, h))
	run("interior", y, interior(make([]float32, n)), x, ocl.Out(y), w, h, ocl.GlobalSize(w, h))
	copy(y, old)
	run("axpy", y, ot.Make(n, func(i int) float32 { return 3 * old[i] }), y, y, float32(2))
	copy(y, old)
	part := slices.Concat(old[:5], ot.Make(n-16, func(i int) float32 { return old[i+5] + x[i+5] }), old[n-11:])
	run("axpy", y, part, x, y, float32(1), ocl.GlobalOffset(5), ocl.GlobalSize(n-16))
	run("axpy", y, slices.Concat(make([]float32, 8), x[8:24], make([]float32, n-24)), x, ocl.Out(y), float32(1), ocl.GlobalOffset(8), ocl.GlobalSize(16))
	run("reverse", y, ot.Make(n, func(i int) float32 { return x[n-1-i] }), x, y, n, ocl.GlobalSize(n))
	run("pairs", y, ot.Make(n, func(i int) float32 { return x[i/2] * float32(1-i%2*2) }), x[:n/2], y)
	sums := ot.Make(n/8, func(i int) float32 { return x[8*i] + x[8*i+3] + x[8*i+7] + float32(i) })
	run("sums", y[:n/8], sums, x, y[:n/8], ocl.GlobalSize(n), ocl.LocalSize(8))

	bins, want := make([]int32, 4), make([]int32, 4)
	for _, v := range x {
		want[int(v)&3]++
	}
	ot.Check(t, p.Run("count", x, bins, ocl.Over(x)))
	ot.Equal(t, bins, want)

	// A column of a matrix has gaps, and is converted.
	m := mat.NewDense(n, 2, ot.Make(2*n, func(i int) float64 { return float64(i % 9) }))
	ot.Check(t, p.Run("axpy", x, ocl.Convert(m.ColView(1)), float32(1)))
	ot.Equal(t, m.RawMatrix().Data, ot.Make(2*n, func(i int) float64 { return float64(i%9) + float64(i%2)*float64(x[i/2]) }))
	wide := make([]float64, n)
	ot.Check(t, p.Run("reverse", x, ocl.Convert(wide), n, ocl.GlobalSize(n)))
	ot.Equal(t, wide, ot.Make(n, func(i int) float64 { return float64(x[n-1-i]) }))
}

func TestEveryRouteFromManyGoroutines(t *testing.T) {
	for name, dev := range ot.Routes(t) {
		if testing.Short() && !strings.Contains(name, "streamed") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			p := ot.Must(ocl.Build(chunkSource, ocl.On(dev)))
			defer p.Close()
			var all sync.WaitGroup
			for range ot.Scale(t, 8, 2) {
				all.Go(func() { checkChunkKernels(t, p, 24, 22) })
			}
			all.Wait()

			x, y := noise(512), make([]float32, 512)
			ot.Check(t, p.Run("sized", x, y))
			ot.Equal(t, y, ot.Make(512, func(i int) float32 { return x[i] + 512 }))
			view := ot.Must(ot.Must(buffers.From(dev, slices.Concat(x, x))).View(512, 1024))
			ot.Check(t, ot.Must(p.Kernel("axpy")).Enqueue(view, view, float32(1)))
			ot.Check(t, p.Run("axpy", x, view, float32(1)))
			ot.Check(t, p.Run("reverse", view, y, 512, ocl.GlobalSize(512)))
			ot.Equal(t, y, ot.Make(512, func(i int) float32 { return 3 * x[511-i] }))
		})
	}
}

func TestArraysLargerThanTheDevice(t *testing.T) {
	ot.WithoutChecks(t)
	w, h := ot.Scale(t, 64, 16), ot.Scale(t, 8192, 256)
	limit := int64(4 * w * h / 8)
	dev := ot.Device(t, device.MemoryLimit(limit))
	p := ot.Must(ocl.Build(chunkSource, ocl.On(dev)))
	defer p.Close()
	checkChunkKernels(t, p, w, h)

	x, y := noise(w*h), make([]float32, w*h)
	ot.Check(t, ot.Must(ot.Must(p.Kernel("stencil")).Start(x, y, w, h)).Wait(t.Context()))
	ot.Equal(t, y, wantStencil(x, w, h))
	if stats := dev.Stats(); stats.PeakBytesHeld > limit || stats.Launches != 13 {
		t.Errorf("got %+v", stats)
	}

	var all sync.WaitGroup
	axpy := ot.Must(p.Kernel("axpy"))
	for range 4 {
		all.Go(func() {
			run, started := make([]float32, w*h), make([]float32, w*h)
			event := ot.Must(axpy.Start(x, started, float32(1)))
			if err := errors.Join(axpy.Run(x, run, float32(1)), event.Wait(t.Context())); err != nil || !slices.Equal(run, x) || !slices.Equal(started, x) {
				t.Errorf("calls at once: %v, or a wrong result", err)
			}
		})
	}
	all.Wait()

	var bundle bytes.Buffer
	ot.Check(t, p.ExportWithSource(&bundle))
	clear(y)
	ot.Check(t, ot.Must(ocl.Load(&bundle, ocl.On(dev))).Run("stencil", x, y, w, h))
	ot.Check(t, p.Export(&bundle))
	tooLarge := ot.Make(w*h, func(i int) float64 { return float64(i/(w*h-1)) * 1e300 })
	for text, err := range map[string]error{
		"asks for the global size":    p.Run("sized", x, y),
		"no source":                   ot.Must(ocl.Load(&bundle, ocl.On(dev))).Run("axpy", x, y, float32(1)),
		fmt.Sprint("element ", w*h-1): p.Run("axpy", ocl.Convert(tooLarge), y, float32(1)),
	} {
		ot.Refused(t, err, text)
	}
	ot.Equal(t, y, wantStencil(x, w, h))
}

func TestOnlyWhatIsTouchedIsMoved(t *testing.T) {
	ot.WithoutChecks(t)
	dev := ot.Forced(t, ot.Copied)
	p := ot.Must(ocl.Build(chunkSource, ocl.On(dev)))
	defer p.Close()
	x, y := noise(1024), noise(1024)
	for _, test := range []struct {
		kernel   string
		args     []any
		up, down int64
	}{
		{"axpy", []any{float32(1), ocl.GlobalOffset(100), ocl.GlobalSize(8)}, 16, 8},
		{"stencil", []any{24, 22, ocl.GlobalSize(32, 32)}, 24 * 22, 24 * 22},
		{"interior", []any{24, 22, ocl.GlobalSize(24, 22)}, 24*22 - 2 + 24*20 - 2, 24*20 - 2},
		{"pairs", []any{ocl.GlobalSize(8)}, 8, 16},
	} {
		before := dev.Stats()
		ot.Check(t, p.Run(test.kernel, append([]any{x, y}, test.args...)...))
		if after := dev.Stats(); after.BytesToDevice-before.BytesToDevice != 4*test.up || after.BytesFromDevice-before.BytesFromDevice != 4*test.down {
			t.Errorf("%s went from %+v to %+v", test.kernel, before, after)
		}
	}
}

func TestAStreamThatFailsSaysSo(t *testing.T) {
	ot.NotOnOclgrind(t, "too slow")
	dev := ot.With(t, rt.Options{PoolLimit: -1, Traits: ot.Traits(t, ot.Streamed), Sizes: &ot.TinyChunks})
	axpy, x := sample.Kernel(t, chunkSource, "axpy", ocl.On(dev)), noise(7*64)
	ot.Check(t, axpy.Run(x, make([]float32, len(x)), float32(1)))
	halfway := 0
	for n, failed := 1, "none yet"; failed != ""; n++ {
		y, stop := make([]float32, len(x)), cltest.FailCall(n, cl.InvalidValue)
		err := axpy.Run(x, y, float32(1))
		failed = stop()
		switch {
		case err == nil:
			ot.Equal(t, y, x)
		case strings.Contains(err.Error(), "failed halfway"):
			halfway++
		default:
			ot.Equal(t, y, make([]float32, len(x)))
		}
	}
	if halfway == 0 {
		t.Error("no call failed halfway")
	}
}
