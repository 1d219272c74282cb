package matrix

import (
	"slices"
	"testing"
	"unsafe"

	"gonum.org/v1/gonum/mat"
)

// embedding could override At, so its storage says nothing.
type embedding struct{ *mat.Dense }

func TestKinds(t *testing.T) {
	dense := mat.NewDense(2, 3, nil)
	for name, test := range map[string]struct {
		m          mat.Matrix
		kind       Kind
		transposed bool
	}{
		"dense":                  {dense, Plain, false},
		"transposed":             {dense.T(), Plain, true},
		"transposed twice":       {mat.Transpose{Matrix: dense.T()}, Plain, false},
		"a transposed vector":    {mat.NewVecDense(2, nil).TVec(), Plain, true},
		"symmetric":              {mat.NewSymDense(2, nil), Opaque, false},
		"embedded":               {mat.Transpose{Matrix: embedding{dense}}, Opaque, true},
		"nil":                    {nil, Nil, false},
		"a nil pointer":          {(*mat.VecDense)(nil), Nil, false},
		"a transpose of nothing": {mat.Transpose{}, Nil, true},
	} {
		if s := Unwrap(test.m); s.Kind != test.kind || s.Transposed != test.transposed {
			t.Errorf("%s: got %+v", name, s)
		}
	}
	z := mat.NewCDense(1, 2, nil)
	if UnwrapComplex(z.T()).Kind != Plain || UnwrapComplex(z.H()).Kind != Opaque {
		t.Error("a transpose is plain, and a conjugate opaque")
	}
}

func TestViewAgreesWithAt(t *testing.T) {
	whole := mat.NewDense(3, 4, []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})
	part := whole.Slice(1, 3, 1, 4)
	for _, m := range []mat.Matrix{whole, whole.T(), part, part.T(), whole.ColView(2), whole.RowView(1).T()} {
		rows, cols := m.Dims()
		want := make([]float64, rows*cols)
		Gather(want, m, cols)
		var got []float64
		view := Unwrap(m).View()
		for i := range view.Len() {
			got = append(got, *(*float64)(unsafe.Add(view.Ptr, i/view.Cols*view.RowStep+i%view.Cols*view.ColStep)))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%T: got %v, want %v", m, got, want)
		}
	}
}

func TestDataThatDoesNotFillItsShape(t *testing.T) {
	view := func(s Storage[float64]) (err error) {
		defer Recover(&err, "it")
		s.View()
		return nil
	}
	err := view(Storage[float64]{Data: make([]float64, 4), Rows: 2, Cols: 2, Stride: 3})
	if err == nil || err.Error() != "it can't be read: its data doesn't fill its shape" {
		t.Errorf("got %v", err)
	}
}
