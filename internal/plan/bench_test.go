package plan

import "testing"

const (
	stencilSource = `__kernel void step(__global const float *u, __global float *next, int w, int h) {
		int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
		if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
		next[i] = (u[i - 1] + u[i + 1] + u[i - w] + u[i + w]) / 4;
	}`
	productSource = `__kernel void product(__global const float *a, __global float *c, int w, int h) {
		int x = get_global_id(0), y = get_global_id(1);
		float sum = 0;
		for (int k = 0; k < h; k++) sum += a[y * h + k] * a[k * w + x];
		if (x < w && y < h) c[y * w + x] = sum;
	}`
)

// BenchmarkNewLaunch plans launches whose sizes the checker hasn't seen lately. What the check adds is the
// difference from NoRecord.
func BenchmarkNewLaunch(b *testing.B) {
	for _, kernel := range []struct{ name, source string }{{"Stencil", stencilSource}, {"Product", productSource}} {
		for _, form := range []string{"NoRecord", "Given", "Inferred"} {
			k := kernelOn(b, pocl, kernel.source)
			if form == "NoRecord" {
				k.bounds = nil
			}
			in, out := newBuffer(pocl, 1<<24), newBuffer(pocl, 1<<24)
			var calls [16][]any
			for i := range calls {
				calls[i] = []any{in, out, 4096, 4096 - i}
				if form != "Inferred" {
					calls[i] = append(calls[i], global(4096, 4096-i))
				}
			}
			b.Run(kernel.name+"/"+form, func(b *testing.B) {
				p := k.NewPlan()
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					if err := p.Make(calls[i%len(calls)], BuiltKernel); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
