package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

func TestMain(m *testing.M) { ot.Main(m) }

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// A sample is an operand amid NaNs, which show any stray load or store.
type sample[T float] struct {
	shape
	data []T
}

func blank[T float](s shape) sample[T] {
	return sample[T]{s, ot.Make(s.offset+s.rows*s.stride+1, func(int) T { return T(math.NaN()) })}
}

// anyShape lays out an operand of rows×cols at random.
func anyShape(r *rand.Rand, rows, cols int) shape {
	s := shape{rows: rows, cols: cols, offset: r.IntN(2) * r.IntN(9), transposed: r.IntN(2) == 0}
	s.rows, s.cols = s.dims()
	s.stride = s.cols + r.IntN(2)*r.IntN(9)
	return s
}

// filled holds small integers, whose products and sums are exact in any order.
func filled[T float](r *rand.Rand, s shape) sample[T] {
	x := blank[T](s)
	x.each(func(_, _ int, v *T) { *v = T(r.IntN(15) - 7) })
	return x
}

// each visits the operand's elements.
func (x sample[T]) each(f func(i, j int, v *T)) {
	for i := range x.rows {
		for j := range x.cols {
			if v := &x.data[x.offset+i*x.stride+j]; x.transposed {
				f(j, i, v)
			} else {
				f(i, j, v)
			}
		}
	}
}

func (x sample[T]) gonum() *mat.Dense {
	rows, cols := x.dims()
	d := mat.NewDense(rows, cols, nil)
	x.each(func(i, j int, v *T) { d.Set(i, j, float64(*v)) })
	return d
}

func (x sample[T]) upload(dev *ocl.Device) Matrix[T] {
	return Matrix[T]{ot.Must(buffers.From(dev, x.data)), x.rows, x.cols, x.stride, x.offset, x.transposed}
}

// differs compares c with gonum's product of a and b, and what lies around it with NaN.
func (c sample[T]) differs(a, b sample[T]) error {
	want := blank[T](c.shape)
	var product mat.Dense
	if !a.empty() && !b.empty() {
		product.Mul(a.gonum(), b.gonum())
	}
	want.each(func(i, j int, v *T) {
		*v = 0
		if !product.IsEmpty() {
			*v = T(product.At(i, j))
		}
	})
	for i, w := range want.data {
		if g := c.data[i]; g != w && !(math.IsNaN(float64(g)) && math.IsNaN(float64(w))) {
			return fmt.Errorf("%+v = %+v times %+v: index %d is %v, want %v", c.shape, a.shape, b.shape, i, g, w)
		}
	}
	return nil
}

// tryProduct has mul compute a product of m×k and k×n in random layouts, and checks it.
func tryProduct[T float](r *rand.Rand, dev *ocl.Device, m, k, n int, mul func(c, a, b Matrix[T]) error) error {
	a, b, c := filled[T](r, anyShape(r, m, k)), filled[T](r, anyShape(r, k, n)), blank[T](anyShape(r, m, n))
	x, y, z := a.upload(dev), b.upload(dev), c.upload(dev)
	defer x.Data.Close()
	defer y.Data.Close()
	defer z.Data.Close()
	if err := mul(z, x, y); err != nil {
		return err
	}
	if err := z.Data.Read(c.data); err != nil {
		return err
	}
	return c.differs(a, b)
}

// privateEngine returns an engine that has only the given tuned families.
func privateEngine[T float](t testing.TB, dev *ocl.Device, tuned ...*family) *engine[T] {
	e := newEngine[T](rt.NewHandle(ot.Must((*rt.Handle)(dev).Acquire())), tuned)
	t.Cleanup(e.Close)
	return e
}

// onViews adapts one of an engine's methods to tryProduct.
func onViews[T float](mul func(c, a, b view[T]) error) func(c, a, b Matrix[T]) error {
	see := func(m Matrix[T]) view[T] { return viewOf[T](m.Data, ot.Must(m.check()).shape) }
	return func(c, a, b Matrix[T]) error { return mul(see(c), see(a), see(b)) }
}
