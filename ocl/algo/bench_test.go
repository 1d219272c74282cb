package algo

import (
	"errors"
	"flag"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl/buffers"
)

var benchLength = flag.Int("length", 16<<20, "the number of elements in the benchmarks")

// BenchmarkFunctions is for tuning the kernels. The program bench compares them with their peers.
func BenchmarkFunctions(b *testing.B) {
	r, n := usual(b), *benchLength
	x, y := ot.Must(buffers.New[float32](r.Device, n)), ot.Must(buffers.New[float32](r.Device, n))
	values, counts := ot.Must(buffers.New[int32](r.Device, n)), ot.Must(buffers.New[uint32](r.Device, 256))
	bytes := ot.Must(buffers.New[uint8](r.Device, n))
	ot.Check(b, errors.Join(Uniform(x, 1), Uniform(bytes, 1)))
	second := func(_ any, err error) error { return err }
	for _, c := range []struct {
		name string
		step func() error
	}{
		{"Copy", func() error { return y.CopyFrom(x) }},
		{"Map", func() error { return Map("y = a*x", Vars{"a": 2.0, "x": x, "y": y}) }},
		{"Reduce", func() error { return second(Reduce("x*x", "a + b", float32(0), Vars{"x": x})) }},
		{"Sum", func() error { return second(Sum(x)) }},
		{"Min", func() error { return second(Min(x)) }},
		{"ArgMin", func() error { return second(ArgMin(x)) }},
		{"Norm", func() error { return second(Norm(x)) }},
		{"Variance", func() error { return second(Variance(x)) }},
		{"Scan", func() error { return Scan(y, x) }},
		{"Filter", func() error { return second(Filter(y, x, "x > 0.5f")) }},
		{"CopyAndSort", func() error { return errors.Join(y.CopyFrom(x), Sort(y)) }},
		{"CopyAndSortByKey", func() error { return errors.Join(y.CopyFrom(x), SortByKey(y, values)) }},
		{"Histogram", func() error { return Histogram(counts, bytes) }},
		{"Uniform", func() error { return Uniform(y, 1) }},
		{"Normal", func() error { return Normal(y, 1) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			ot.Check(b, errors.Join(c.step(), r.Finish()))
			for b.Loop() {
				ot.Check(b, errors.Join(c.step(), r.Finish()))
			}
		})
	}
}
