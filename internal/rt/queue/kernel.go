package queue

import (
	"bytes"
	"sync"
	"sync/atomic"
	"unique"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/driver"
)

// Code says which machine code a kernel runs.
type Code struct {
	Program unique.Handle[[32]byte]
	Kernel  string
}

// Kernel is a driver's kernel object. Its arguments are set and it is queued
// under its lock, so one object serves all goroutines.
type Kernel struct {
	handle   cl.Kernel
	code     Code
	newShape func(Shape)
	quick    atomic.Bool // the latest wait for it was short

	mu       sync.Mutex
	args     []setArg           // guarded by mu: what the driver has now
	pointer  uintptr            // guarded by mu: a handle's value, at an address that stays put
	launcher cl.Launcher        // guarded by mu
	gates    []*gate            // guarded by mu: one for each local size so far
	shapes   map[Shape]struct{} // guarded by mu: launched so far
	shape    Shape              // guarded by mu: the latest
}

// NewKernel takes handle over. Unless newShape is nil, it is called at the first
// launch of each shape, with the kernel locked.
func NewKernel(handle cl.Kernel, params int, code Code, newShape func(Shape)) *Kernel {
	return &Kernel{handle: handle, code: code, newShape: newShape, args: make([]setArg, params), shapes: map[Shape]struct{}{}}
}

// Free releases the kernel. Nothing may use it any more.
func (k *Kernel) Free() {
	for _, g := range k.gates {
		g.release()
	}
	k.handle.Release()
}

// An Arg is a value for clSetKernelArg: Bytes, or Local bytes of local memory,
// or else Handle. The driver reuses handles, so ID tells objects apart; it is
// zero for a null pointer.
type Arg struct {
	Bytes  []byte
	Local  int
	Handle uintptr
	ID     uint64
}

type setArg struct {
	Arg
	valid bool
}

func (have *setArg) is(a *Arg) bool {
	if !have.valid || a.ID != have.ID {
		return false
	}
	// An object has nothing but its ID.
	return a.ID != 0 || a.Local == have.Local && bytes.Equal(a.Bytes, have.Bytes)
}

// ArgFailure says which argument a driver or a conversion refused.
type ArgFailure struct {
	Index int
	Err   error
}

func (e *ArgFailure) Error() string { return e.Err.Error() }
func (e *ArgFailure) Unwrap() error { return e.Err }

// setArgs sets the arguments that differ from the last launch's.
func (k *Kernel) setArgs(args []Arg) error {
	for i := range args {
		a, have := &args[i], &k.args[i]
		if have.is(a) {
			continue
		}
		var err error
		switch {
		case len(a.Bytes) > 0:
			err = k.handle.SetArg(i, len(a.Bytes), unsafe.Pointer(&a.Bytes[0]))
		case a.Local > 0:
			err = k.handle.SetArg(i, a.Local, nil)
		default:
			k.pointer = a.Handle
			err = k.handle.SetArg(i, int(unsafe.Sizeof(k.pointer)), unsafe.Pointer(&k.pointer))
		}
		have.ID, have.Local = a.ID, a.Local
		have.Bytes = append(have.Bytes[:0], a.Bytes...)
		have.valid = err == nil
		if err != nil {
			return &ArgFailure{i, err}
		}
	}
	return nil
}

// A Shape is what a driver with CompilesPerShape compiles a kernel anew for. The
// disk cache holds it as fmt prints it, so its fields must stay as they are.
type Shape struct {
	local         [3]int
	offset, large bool
}

func (s *Shape) is(t *Shape) bool {
	return sameSize(&s.local, &t.local) && s.offset == t.offset && s.large == t.large
}

// sameSize is *a == *b without the function call that Go makes of that, which every launch would feel.
func sameSize(a, b *[3]int) bool { return a[0] == b[0] && a[1] == b[1] && a[2] == b[2] }

func widest(r *cl.Range) int { return max(r.Global[0], r.Global[1], r.Global[2]) }

func (k *Kernel) noteShape(r *cl.Range) {
	if k.newShape == nil {
		return
	}
	s := Shape{r.Local, r.HasOffset(), widest(r) >= driver.SmallGrid}
	if s.is(&k.shape) {
		return
	}
	k.shape = s
	if _, ok := k.shapes[s]; !ok {
		k.shapes[s] = struct{}{}
		k.newShape(s)
	}
}
