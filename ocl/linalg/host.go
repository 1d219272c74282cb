package linalg

import (
	"unsafe"

	"github.com/oclrun/oclrun/internal/kit"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/transfer"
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

// move returns the way between h and a loan that holds it without gaps. A
// transpose travels as it is stored, since the kernels turn it for nothing.
func (h hostMatrix[T]) move(l *kit.Loan[T]) (m transfer.Move, err error) {
	if h.produce != nil {
		h.data, err = h.produce()
	}
	size := sizeOf[T]()
	host := layout.Strided(unsafe.Pointer(unsafe.SliceData(h.data)), h.rows, h.cols, h.stride*size, size, size)
	return transfer.Move{Mem: l.Mem.Store(), Host: host, Codec: layout.Raw(size)}, err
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
	e, err := enter[T](d)
	if err != nil {
		return err
	}
	defer e.leave()
	if dst.empty() {
		return nil
	}

	var loans [3]*kit.Loan[T]
	var views [3]view[T]
	for i, h := range operands {
		if err := d.Memory.Fits(h.rows*h.cols, sizeOf[T]()); err != nil {
			return blame(params[i], err)
		}
		if loans[i], err = kit.Borrow[T](d, h.rows*h.cols); err != nil {
			return blame(params[i], err)
		}
		defer loans[i].GiveBack()
		views[i] = viewOf[T](loans[i], h.dense())
	}
	var inputs [2]transfer.Move
	for i := 1; i < 3; i++ {
		if inputs[i-1], err = operands[i].move(loans[i]); err != nil {
			return blame(params[i], err)
		}
	}
	upload := func(o *rt.Op) error { return o.Upload(inputs[:]) }
	if err := rt.Do(upload, rt.Use{Mem: loans[1].Mem, Write: true}, rt.Use{Mem: loans[2].Mem, Write: true}); err != nil {
		return err
	}
	if err := e.multiply(views[0], views[1], views[2]); err != nil {
		return err
	}
	return rt.Do(func(o *rt.Op) error {
		result, err := dst.move(loans[0])
		if err != nil {
			return err
		}
		return o.Download([]transfer.Move{result})
	}, rt.Use{Mem: loans[0].Mem})
}
