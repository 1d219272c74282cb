package linalg

import (
	"fmt"
	"reflect"
	"runtime"
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/kit"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// A Matrix is a matrix that is stored row by row in a device's memory. Element
// (i, j) of the stored matrix is element Offset + i*Stride + j of Data.
//
// It is an argument to ocl.Run and ocl.Over as a *mat.Dense is: a kernel gets its
// packed rows. Unless those are all of Data in order, it gets a copy on the device.
type Matrix[T float32 | float64] struct {
	Data *buffers.Buffer[T]
	// Rows and Cols are the stored matrix's. A Stride of 0 means Cols.
	Rows, Cols, Stride int
	Offset             int
	// Transposed makes the operand the transpose of the stored matrix.
	Transposed bool
}

// NewMatrix returns a matrix of zeros, in a new buffer.
func NewMatrix[T float32 | float64](dev *ocl.Device, rows, cols int) (Matrix[T], error) {
	m, err := newMatrix[T](dev, rows, cols)
	return m, fail("NewMatrix", err)
}

func newMatrix[T float](dev *ocl.Device, rows, cols int) (Matrix[T], error) {
	if err := (shape{rows: rows, cols: cols}).checkDims(); err != nil {
		return Matrix[T]{}, err
	}
	data, err := buffers.New[T](dev, rows*cols)
	if err != nil {
		return Matrix[T]{}, err
	}
	return Matrix[T]{Data: data, Rows: rows, Cols: cols}, nil
}

// Upload copies m to a new buffer, whose rows have no gaps. For float32 its
// elements are rounded, and one that overflows is an error.
func Upload[T float32 | float64](dev *ocl.Device, m mat.Matrix) (Matrix[T], error) {
	uploaded, err := upload[T](dev, m)
	if err != nil && uploaded.Data != nil {
		uploaded.Data.Close()
		uploaded = Matrix[T]{}
	}
	return uploaded, fail("Upload", err)
}

func upload[T float](dev *ocl.Device, m mat.Matrix) (uploaded Matrix[T], err error) {
	h, err := fromMatrix(m)
	if err == nil {
		err = h.check()
	}
	if err != nil {
		return uploaded, blame("m", err)
	}
	rows, cols := h.dims()
	if uploaded, err = newMatrix[T](dev, rows, cols); err != nil {
		return uploaded, err
	}
	if h, err = h.produced(); err == nil {
		err = send(crossing{uploaded.Data, h.operandAt(unsafe.Pointer(unsafe.SliceData(h.data)), 8), fromFloat64[T]()})
	}
	if err != nil {
		return uploaded, blame("m", err)
	}
	return uploaded, nil
}

// fromFloat64 returns the codec between gonum's elements and a device's.
func fromFloat64[T float]() *layout.Codec {
	codec, _ := layout.Conversion(reflect.TypeFor[float64](), reflect.TypeFor[T]()) // any two floats convert
	return codec
}

// Dims returns the operand's rows and columns.
func (m Matrix[T]) Dims() (rows, cols int) {
	return shape{rows: m.Rows, cols: m.Cols, transposed: m.Transposed}.dims()
}

// T returns the transpose, which shares m's memory.
func (m Matrix[T]) T() Matrix[T] {
	m.Transposed = !m.Transposed
	return m
}

// Dense waits for the work on m, and returns a copy. A matrix with no elements gives an empty one.
func (m Matrix[T]) Dense() (*mat.Dense, error) {
	d, err := m.dense()
	if err != nil {
		return nil, fail("Dense", err)
	}
	return d, nil
}

func (m Matrix[T]) dense() (*mat.Dense, error) {
	defer runtime.KeepAlive(m)
	r, err := m.check()
	if err != nil || r.empty() {
		return new(mat.Dense), err
	}
	var packed rt.Resident = m.Data
	if r.rows*r.cols < m.Data.Len() {
		loan, err := kit.Borrow[T](r.mem.Dev, r.rows*r.cols)
		if err != nil {
			return nil, err
		}
		defer loan.GiveBack()
		part := layout.Part{Offset: r.offset * sizeOf[T](), View: r.storedAt(nil, sizeOf[T]())}
		gather := func(o *rt.Op) error { return o.Gather(loan.Mem.Store(), 0, r.mem.Store(), r.mem.Offset, &part) }
		if err := rt.Do(gather, rt.Use{Mem: r.mem}, rt.Use{Mem: loan.Mem, Write: true}); err != nil {
			return nil, err
		}
		packed = loan
	}
	rows, cols := r.dims()
	d := mat.NewDense(rows, cols, nil)
	inD := shape{rows: rows, cols: cols, stride: cols, transposed: r.transposed} // as an operand, it is what is stored
	return d, fetch(crossing{packed, inD.operandAt(unsafe.Pointer(&d.RawMatrix().Data[0]), 8), fromFloat64[T]()})
}

func init() {
	rt.MatrixOf = func(v any) (*rt.Matrix, error) {
		if m, err := asArgument[float32](v); m != nil || err != nil {
			return m, err
		}
		return asArgument[float64](v)
	}
}

// asArgument describes v, if it is a Matrix[T] or points to one.
func asArgument[T float](v any) (*rt.Matrix, error) {
	m, ok := v.(Matrix[T])
	if p, _ := v.(*Matrix[T]); p != nil {
		m, ok = *p, true
	}
	if !ok {
		return nil, nil
	}
	r, err := m.check()
	if err != nil {
		return nil, fmt.Errorf("linalg.Matrix: %w", err)
	}
	if r.empty() { // its offset and stride are unchecked
		r.shape = r.dense()
	}
	rows, cols := r.dims()
	part := layout.Part{Offset: r.offset * sizeOf[T](), View: r.operandAt(nil, sizeOf[T]())}
	return &rt.Matrix{Mem: r.mem, Part: part, Rows: rows, Cols: cols, Owner: m.Data}, nil
}
