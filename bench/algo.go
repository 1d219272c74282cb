package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/algo"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// number returns element i of the input, which is evenly spread over [0, 1). The peers have the same.
func number(i uint32) float32 {
	i = (i + 1) * 0x9E3779B1
	i = (i ^ i>>15) * 0x85EBCA6B
	return float32((i^i>>13)>>8) * 0x1p-24
}

// algoArrays are the input x, its indices, and room for results.
type algoArrays struct {
	dev             *ocl.Device
	host            []float32
	total           float64
	x, y            *buffers.Buffer[float32]
	indices, values *buffers.Buffer[int32]
}

func newAlgoArrays(dev *ocl.Device, n int) (*algoArrays, error) {
	a := &algoArrays{dev: dev, host: make([]float32, n)}
	indices := make([]int32, n)
	for i := range a.host {
		a.host[i], indices[i] = number(uint32(i)), int32(i)
		a.total += float64(a.host[i])
	}
	var errs [4]error
	a.x, errs[0] = buffers.From(dev, a.host)
	a.y, errs[1] = buffers.New[float32](dev, n)
	a.indices, errs[2] = buffers.From(dev, indices)
	a.values, errs[3] = buffers.New[int32](dev, n)
	return a, errors.Join(errs[:]...)
}

// An algoWork is a step, with what it needs before it and the check of its result.
type algoWork struct {
	name          string
	prepare, step func() error
	isRight       func(tail []float32) bool // it gets the end of y
}

// entrant times each step by itself, up to the end of its kernels, as the peers do.
func (a *algoArrays) entrant(name string, w algoWork) entrant {
	return entrant{name, func(repeats int) (float64, error) {
		var took time.Duration
		err := a.y.Fill(-1)
		for i := -1; i < repeats && err == nil; i++ { // one is off the clock
			err = w.prepare()
			start := time.Now()
			err = errors.Join(err, w.step(), a.dev.Finish())
			if i >= 0 {
				took += time.Since(start)
			}
		}
		tail := make([]float32, min(len(a.host), 1<<16))
		if err = errors.Join(err, a.y.ReadAt(tail, len(a.host)-len(tail))); err == nil && !w.isRight(tail) {
			err = errWrong
		}
		return took.Seconds() / float64(repeats), err
	}}
}

func (a *algoArrays) sum() algoWork {
	var sum float32
	return algoWork{"Sum", nothing,
		func() (err error) { sum, err = algo.Sum(a.x); return err },
		func([]float32) bool { return a.isTotal(sum) }}
}

func (a *algoArrays) isTotal(sum float32) bool { return math.Abs(float64(sum)/a.total-1) < 1e-6 }

func (a *algoArrays) works() []algoWork {
	var index int
	first, greatest := slices.Index(a.host, slices.Min(a.host)), slices.Max(a.host)
	kept := slices.DeleteFunc(slices.Clone(a.host), func(v float32) bool { return v <= 0.5 })
	unsort := func() error { return errors.Join(a.y.CopyFrom(a.x), a.values.CopyFrom(a.indices)) }
	isSorted := func(tail []float32) bool { return slices.IsSorted(tail) && tail[len(tail)-1] == greatest }
	return []algoWork{
		a.sum(),
		{"ArgMin", nothing,
			func() (err error) { index, err = algo.ArgMin(a.x); return err },
			func([]float32) bool { return index == first }},
		{"Scan", nothing,
			func() error { return algo.Scan(a.y, a.x) },
			func(tail []float32) bool { return a.isTotal(tail[len(tail)-1]) }},
		{"Filter", nothing,
			func() (err error) { index, err = algo.Filter(a.y, a.x, "x > 0.5f"); return err },
			func([]float32) bool {
				last := make([]float32, 1000)
				return index == len(kept) && a.y.ReadAt(last, index-len(last)) == nil && slices.Equal(last, kept[index-len(last):])
			}},
		{"Sort", unsort, func() error { return algo.Sort(a.y) }, isSorted},
		{"SortByKey", unsort,
			func() error { return algo.SortByKey(a.y, a.values) },
			func(tail []float32) bool {
				values := make([]int32, len(tail))
				err := a.values.ReadAt(values, len(a.host)-len(values))
				return err == nil && isSorted(tail) && slices.EqualFunc(values, tail, func(i int32, key float32) bool { return a.host[i] == key })
			}},
	}
}

func (b *bench) algorithms() error {
	n, device := 16<<20, b.dev.Info().Name
	if b.onGPU() {
		n = 64 << 20
	}
	if b.small {
		n = 64 << 10
	}
	a, err := newAlgoArrays(b.dev, n)
	if err != nil {
		return err
	}
	names, peers := []string{"Boost.Compute", "PyOpenCL"}, map[string]*peer{}
	if !b.small { // they take most of a minute to compile
		peers["Boost.Compute"], peers["PyOpenCL"] = startBoost(b.temp, device), startPython("pyopencl", algoSource, device)
	}
	var cuda []string
	if b.dev.Info().ComputeCapability > 0 {
		cuda = []string{"CuPy", "PyTorch"}
		peers["CuPy"], peers["PyTorch"] = startPython("cupy", algoSource, ""), startPython("torch", algoSource, "")
	}
	for _, p := range peers {
		defer p.stop()
	}
	against := func(w algoWork, others []string) error {
		entrants := []entrant{a.entrant("oclrun", w)}
		for _, name := range others {
			entrants = append(entrants, peers[name].entrant(name, w.name, n))
		}
		rounds := b.rounds
		if strings.HasPrefix(w.name, "Sort") && !b.onGPU() { // PyOpenCL's take many seconds
			rounds = min(rounds, 3)
		}
		t, err := race(rounds, entrants...)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		b.compare(fmt.Sprintf("`%s`, %s", w.name, count(n)), t, "oclrun", others...)
		return nil
	}
	for _, w := range a.works() {
		if err := against(w, append(names, cuda...)); err != nil {
			return err
		}
	}
	if cuda != nil {
		if err := against(a.normal(), cuda); err != nil {
			return err
		}
	}
	return errors.Join(b.mapAgainstCopy(a), b.shortSum())
}

func (a *algoArrays) normal() algoWork {
	return algoWork{"Normal", nothing, func() error { return algo.Normal(a.y, 1) }, func(tail []float32) bool {
		squares := 0.0
		for _, v := range tail {
			squares += float64(v * v)
		}
		return math.Abs(squares/float64(len(tail))-1) < 0.05
	}}
}

// mapAgainstCopy compares two that read one array and write another.
func (b *bench) mapAgainstCopy(a *algoArrays) error {
	isTimes := func(factor float32) func([]float32) bool {
		return func(tail []float32) bool {
			return slices.EqualFunc(tail, a.host[len(a.host)-len(tail):], func(y, x float32) bool { return y == factor*x })
		}
	}
	vars := algo.Vars{"a": 2.0, "x": a.x, "y": a.y}
	t, err := race(b.rounds,
		a.entrant("oclrun", algoWork{"", nothing, func() error { return algo.Map("y = a*x", vars) }, isTimes(2)}),
		a.entrant("the driver's copy", algoWork{"", nothing, func() error { return a.y.CopyFrom(a.x) }, isTimes(1)}))
	if err == nil {
		b.compare("`Map` of `y = a*x`, "+count(len(a.host)), t, "oclrun", "the driver's copy")
	}
	return err
}

func (b *bench) shortSum() error {
	a, err := newAlgoArrays(b.dev, 1024)
	if err != nil {
		return err
	}
	program, err := ocl.Build("__kernel void twice(__global const float *x, __global float *y) { y[get_global_id(0)] = 2 * x[get_global_id(0)]; }")
	if err != nil {
		return err
	}
	defer program.Close()
	sum, last := a.sum(), make([]float32, 1)
	verdict := func(isRight bool) error {
		if !isRight {
			return errWrong
		}
		return nil
	}
	t, err := race(b.rounds,
		timed("oclrun", nothing, sum.step, nothing, func() error { return verdict(sum.isRight(nil)) }),
		timed("a waited launch", func() error { return a.y.Fill(0) }, func() error { return program.Run("twice", a.x, a.y) }, nothing,
			func() error { return errors.Join(a.y.ReadAt(last, 1023), verdict(last[0] == 2*a.host[1023])) }))
	if err == nil {
		b.compare("`Sum`, 1 Ki", t, "oclrun", "a waited launch")
	}
	return err
}
