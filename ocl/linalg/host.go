package linalg

import (
	"unsafe"

	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
)

// A hostMatrix is an operand in Go's memory.
type hostMatrix[T float] struct {
	shape
	data []T
	// produce, if set, makes the data once the device is known to have room for it.
	produce func() ([]T, error)
}

func (h hostMatrix[T]) check() error {
	if h.produce != nil {
		return nil
	}
	return h.shape.check(len(h.data))
}

// on returns the crossing between h and a buffer. A transpose travels as it is stored, since the kernels turn it for nothing.
func (h hostMatrix[T]) on(buffer rt.Resident) crossing {
	return crossing{buffer: buffer, host: h.storedAt(unsafe.Pointer(unsafe.SliceData(h.data)), sizeOf[T]())}
}

// produced returns h with its data.
func (h hostMatrix[T]) produced() (_ hostMatrix[T], err error) {
	if h.produce != nil {
		h.data, err = h.produce()
	}
	return h, err
}

// room borrows a matrix for h.
func (j *job[T]) room(h hostMatrix[T]) view[T] {
	return viewOf[T](borrow[T](j, h.rows*h.cols), h.dense())
}

func deviceOf(opts []ocl.BuildOption) (*rt.Device, error) {
	set := option.Merge(opts)
	if set.Err != nil {
		return nil, set.Err
	}
	if set.HasDevice {
		return set.Device.Acquire()
	}
	dev, err := ocl.Default()
	if err != nil {
		return nil, err
	}
	defer dev.Close()
	return (*rt.Handle)(dev).Acquire()
}

// mulHost uploads both inputs before it stores any result, so dst may alias them.
func mulHost[T float](dst, a, b hostMatrix[T], opts []ocl.BuildOption) error {
	operands := [3]hostMatrix[T]{dst, a, b}
	for i, h := range operands {
		if err := h.check(); err != nil {
			return blame(params[i], err)
		}
	}
	if err := checkProduct(dst.shape, a.shape, b.shape); err != nil {
		return err
	}
	d, err := deviceOf(opts)
	if err != nil {
		return err
	}
	defer d.Release()
	return runOn(d, func(j *job[T]) {
		if !dst.empty() {
			j.err = j.mulHost(operands)
		}
	})
}

func (j *job[T]) mulHost(operands [3]hostMatrix[T]) (err error) {
	var views [3]view[T]
	for i, h := range operands {
		if views[i] = j.room(h); j.err != nil {
			return blame(params[i], j.err)
		}
	}
	for i := 1; i < 3; i++ {
		if operands[i], err = operands[i].produced(); err != nil {
			return blame(params[i], err)
		}
	}
	j.send(operands[1].on(views[1].buf), operands[2].on(views[2].buf))
	if j.addProduct(views[0], 1, views[1], views[2], 0); j.err != nil {
		return j.err
	}
	dst, err := operands[0].produced()
	if err != nil {
		return err
	}
	return fetch(dst.on(views[0].buf))
}
