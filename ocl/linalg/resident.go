package linalg

import (
	"errors"
	"fmt"

	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// resident is a checked Matrix.
type resident struct {
	shape
	mem *rt.Mem
}

func (m Matrix[T]) check() (r resident, err error) {
	if m.Data == nil {
		return r, errors.New("its Data is nil; pass a buffer from package buffers")
	}
	if r.mem, err = rt.HandleOf(m.Data).Mem(); err != nil {
		return r, err
	}
	r.shape = shape{m.Rows, m.Cols, m.Stride, m.Offset, m.Transposed}
	if r.stride == 0 {
		r.stride = r.cols
	}
	return r, r.check(m.Data.Len())
}

// checkOnDeviceOf returns an error unless r is on the device of another, which has a name.
func (r resident) checkOnDeviceOf(other resident, name string) error {
	if r.mem.Dev != other.mem.Dev {
		return fmt.Errorf("it is on another device (%s) than %s (%s); copy it there with CopyFrom", r.mem.Dev.Info.Name, name, other.mem.Dev.Info.Name)
	}
	return nil
}

// checkBeside returns an error unless r can be read while dst, which has a name, is written.
func (r resident) checkBeside(dst resident, name string) error {
	switch {
	case !r.mem.Overlaps(dst.mem):
	case r.mem.Offset != dst.mem.Offset || r.mem.Size != dst.mem.Size:
		return fmt.Errorf("its buffer overlaps %s's; give both the same buffer, and tell them apart by Offset", name)
	case r.overlaps(dst.shape):
		return fmt.Errorf("it overlaps %s; put the result in other memory", name)
	}
	return r.checkOnDeviceOf(dst, name)
}

// An operand is a Matrix that a function was given.
type operand[T float] struct {
	name string
	Matrix[T]
}

// checkOperands checks a result, and then the inputs beside it.
func checkOperands[T float](operands ...operand[T]) ([]resident, []view[T], error) {
	checked, views := make([]resident, len(operands)), make([]view[T], len(operands))
	for i, o := range operands {
		r, err := o.check()
		if err == nil && i > 0 {
			err = r.checkBeside(checked[0], operands[0].name)
		}
		if err != nil {
			return nil, nil, blame(o.name, err)
		}
		checked[i], views[i] = r, viewOf[T](o.Data, r.shape)
	}
	return checked, views, nil
}

func mulResident[T float](dst, a, b operand[T], how blend[T]) error {
	checked, views, err := checkOperands(dst, a, b)
	if err != nil {
		return err
	}
	if err := checkProduct(checked[0].shape, checked[1].shape, checked[2].shape); err != nil {
		return err
	}
	if how.alpha == 0 { // as in BLAS, a and b aren't read then
		views[1].cols, views[2].rows = 0, 0
	}
	return runOn(checked[0].mem.Dev, func(j *job[T]) { j.addProduct(views[0], how.alpha, views[1], views[2], how.beta) })
}

func gemv[T float](y *buffers.Buffer[T], a Matrix[T], x *buffers.Buffer[T], how blend[T]) error {
	dst, err := column("y", y)
	if err != nil {
		return err
	}
	b, err := column("x", x)
	if err != nil {
		return err
	}
	if rows, cols := a.Dims(); rows != dst.Rows || cols != b.Rows {
		return fmt.Errorf("a is %d×%d, so x needs %d elements and y %d; they have %d and %d", rows, cols, cols, rows, b.Rows, dst.Rows)
	}
	return mulResident(dst, operand[T]{"a", a}, b, how)
}

// column returns a buffer as a matrix of one column.
func column[T float](name string, b *buffers.Buffer[T]) (operand[T], error) {
	if _, err := rt.HandleOf(b).Mem(); err != nil {
		return operand[T]{}, blame(name, err)
	}
	return operand[T]{name, Matrix[T]{Data: b, Rows: b.Len(), Cols: 1}}, nil
}
