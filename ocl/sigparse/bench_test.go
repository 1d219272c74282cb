package sigparse

import "testing"

const tenLines = `// saxpy computes y = a*x + y, clamped.
__kernel void saxpy(const float a, __global const float *x,
                    __global float *y, const int n)
{
	const int i = get_global_id(0);
	if (i >= n)
		return;
	float v = a * x[i] + y[i];
	y[i] = clamp(v, 0.0f, 1.0f);
}
`

func BenchmarkTenLines(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if k, err := Parse(tenLines, Config{}); err != nil || !k[0].Params[1].Use.ByID {
			b.Fatal(k, err)
		}
	}
}
