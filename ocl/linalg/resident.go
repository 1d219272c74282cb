package linalg

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/oclrun/oclrun/internal/rt"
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

// checkBeside returns an error unless r can be an input of a product into dst.
func (r resident) checkBeside(dst resident) error {
	switch {
	case r.mem.Dev != dst.mem.Dev:
		return fmt.Errorf("it is on another device (%s) than dst (%s); copy it there with CopyFrom", r.mem.Dev.Info.Name, dst.mem.Dev.Info.Name)
	case !r.mem.Overlaps(dst.mem):
	case r.mem.Offset != dst.mem.Offset || r.mem.Size != dst.mem.Size:
		return errors.New("its buffer overlaps dst's; give both the same buffer, and tell them apart by Offset")
	case r.overlaps(dst.shape):
		return errors.New("it overlaps dst; multiply into other memory")
	}
	return nil
}

func mulResident[T float](dst, a, b Matrix[T]) (err error) {
	matrices := [3]Matrix[T]{dst, a, b}
	defer runtime.KeepAlive(matrices)
	var checked [3]resident
	var views [3]view[T]
	for i, m := range matrices {
		checked[i], err = m.check()
		if err == nil && i > 0 {
			err = checked[i].checkBeside(checked[0])
		}
		if err != nil {
			return blame(params[i], err)
		}
		views[i] = viewOf[T](m.Data, checked[i].shape)
	}
	if err := checkProduct(checked[0].shape, checked[1].shape, checked[2].shape); err != nil {
		return err
	}
	e, err := enter[T](checked[0].mem.Dev)
	if err != nil {
		return err
	}
	defer e.leave()
	return e.multiply(views[0], views[1], views[2])
}
