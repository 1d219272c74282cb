package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

//go:embed checked.cl
var workloadSource string

// A workload is a launch of a kernel of checked.cl. Its numbers are small integers, so every result is exact.
type workload struct {
	kernel  string
	a, b    []float32
	index   []int32
	n       int
	sizes   []any
	outputs int
	want    func(i int) float32
	counts  bool // out holds ints, to which each launch adds
}

// workloads returns the six, each with arrays of about side² elements. The product's are a quarter as wide.
func workloads(side int) []workload {
	r, n := rand.New(rand.NewPCG(1, 2)), side*side
	a, b := make([]float32, n), make([]float32, n)
	for i := range a {
		a[i], b[i] = float32(r.IntN(8)), float32(r.IntN(8))
	}
	unused, narrow := []int32{0}, side/4
	stencil := func(i int) float32 {
		if x, y := i%side, i/side; min(x, y) == 0 || max(x, y) == side-1 {
			return 0
		}
		return a[i-side] + a[i-1] + a[i+1] + a[i+side] - 4*a[i]
	}
	product := func(i int) (sum float32) {
		for k := range narrow {
			sum += a[i/narrow*narrow+k] * b[k*narrow+i%narrow]
		}
		return sum
	}
	reduction := func(i int) (sum float32) {
		for _, v := range a[256*i:][:256] {
			sum += v
		}
		return sum
	}
	return []workload{
		{"vecmul", a, b, unused, n, []any{ocl.GlobalSize(n)}, n, func(i int) float32 { return a[i] * b[i] }, false},
		{"stencil", a, b, unused, side, []any{ocl.GlobalSize(side, side)}, n, stencil, false},
		{"product", a, b, unused, narrow, []any{ocl.GlobalSize(narrow, narrow), ocl.LocalSize(16, 16)}, narrow * narrow, product, false},
		sparseProduct(r, a, b),
		histogram(r, n),
		{"reduction", a, b, unused, n, []any{ocl.GlobalSize(n), ocl.LocalSize(256)}, n / 256, reduction, false},
	}
}

// sparseProduct has rows of 1 to 15 values, in columns near the diagonal.
func sparseProduct(r *rand.Rand, values, x []float32) workload {
	rows := len(values) / 16
	starts, columns := []int32{0}, []int32{}
	for row := range rows {
		for range 1 + r.IntN(15) {
			columns = append(columns, int32((row+r.IntN(1024))%rows))
		}
		starts = append(starts, int32(len(columns)))
	}
	want := func(row int) (sum float32) {
		for i := starts[row]; i < starts[row+1]; i++ {
			sum += values[i] * x[columns[i]]
		}
		return sum
	}
	return workload{"sparse", values[:len(columns)], x[:rows], append(starts, columns...), rows, []any{ocl.GlobalSize(rows)}, rows, want, false}
}

func histogram(r *rand.Rand, n int) workload {
	labels, counts, unused := make([]int32, n), make([]float32, 4096), []float32{0}
	for i := range labels {
		labels[i] = r.Int32N(int32(len(counts)))
		counts[labels[i]]++
	}
	return workload{"histogram", unused, unused, labels, n, []any{ocl.GlobalSize(n)}, len(counts), func(i int) float32 { return counts[i] }, true}
}

// race lets some named devices take turns at the workload.
func (w *workload) race(rounds int, devices map[string]*ocl.Device) (times, error) {
	var entrants []entrant
	for name, dev := range devices {
		e, open, err := w.entrant(name, dev)
		for _, c := range open {
			defer c.Close()
		}
		if err != nil {
			return nil, err
		}
		entrants = append(entrants, e)
	}
	t, err := race(rounds, entrants...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", w.kernel, err)
	}
	return t, nil
}

// entrant puts the workload on a device, and also returns what it has opened there.
func (w *workload) entrant(name string, dev *ocl.Device) (entrant, []io.Closer, error) {
	if w.counts {
		return entrantWith[int32](w, name, dev)
	}
	return entrantWith[float32](w, name, dev)
}

func entrantWith[T int32 | float32](w *workload, name string, dev *ocl.Device) (entrant, []io.Closer, error) {
	program, err1 := ocl.Build(workloadSource, ocl.On(dev))
	a, err2 := buffers.From(dev, w.a)
	b, err3 := buffers.From(dev, w.b)
	index, err4 := buffers.From(dev, w.index)
	out, err5 := buffers.New[T](dev, w.outputs)
	if err := errors.Join(err1, err2, err3, err4, err5); err != nil {
		return entrant{}, nil, err
	}
	args, launches := append([]any{a, b, index, out, w.n}, w.sizes...), 0
	reset := func() error {
		launches = 0
		return errors.Join(out.Fill(0), dev.Finish())
	}
	step := func() error {
		launches++
		return program.Run(w.kernel, args...)
	}
	got := make([]T, w.outputs)
	check := func() error {
		if err := out.Read(got); err != nil {
			return err
		}
		factor := T(1)
		if w.counts {
			factor = T(launches)
		}
		for i := len(got) - 1; i >= 0; i -= 1 + len(got)/4099 { // a sample, since a product in Go takes long
			if got[i] != factor*T(w.want(i)) {
				return errWrong
			}
		}
		return nil
	}
	return timed(name, reset, step, nothing, check), []io.Closer{program, a, b, index, out}, nil
}
