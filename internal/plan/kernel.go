package plan

import (
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/oclrun/oclrun/internal/bounds"
	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/config"
	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/pixels"
)

// A Kernel is all that planning knows before a call. Set its fields and call
// Init; then it is safe for concurrent use.
type Kernel struct {
	Sig *sig.Kernel
	// Record is that of the kernel's accesses, or nil if it has none.
	Record *access.Kernel
	Device Device
	Face   *Face
	// MaxGroup is its largest work-group on the device, and LocalMemory the
	// bytes of local memory that it declares itself.
	MaxGroup, LocalMemory int
	// HasVariables says that its program has variables that may change.
	HasVariables bool
	// UnevenGroups says that the device and the program's language let a local size leave a rest.
	UnevenGroups bool
	// Copy is needed only in checked mode, and Windowed only for arrays that don't fit the device.
	Copy     CheckedCopy
	Windowed interface{ Build(large bool) error }

	bounds *bounds.Kernel            // nil if there is no record to rely on
	forms  []atomic.Pointer[[]*form] // per parameter, for the Go types seen so far
}

// Init readies k for planning.
func (k *Kernel) Init() {
	k.forms = make([]atomic.Pointer[[]*form], len(k.Sig.Params))
	if k.Record != nil && k.Device.Info.AddressBits == 64 { // a record takes size_t to have 64 bits
		k.bounds = bounds.NewKernel(k.Sig, k.Record)
	}
}

// A Device describes an opened device.
type Device struct {
	// Info's address also tells this device from others; see Description.Device.
	Info   *driver.Info
	Traits *driver.Traits
	Sizes  *driver.Sizes
	Check  config.Check
	// MemoryCapped says that the user limits its memory, so none may go to padding.
	MemoryCapped bool
	// SubBuffers says that a part of a buffer can be passed to a kernel.
	SubBuffers bool
	// ThreadStack is the bytes of stack that a driver's thread has in this process, or 0 if that isn't known.
	ThreadStack int
	Memory      Memory
}

// Memory answers the questions about a device's memory that its Info doesn't.
type Memory interface {
	// Resident returns the buffer, matrix or image that v stands for, on whichever
	// device. For any other value it returns nil and no error.
	Resident(v any) (Resident, error)
	// CheckImage returns an error if the device can't hold such an image.
	CheckImage(*pixels.Image) error
	// CheckReadWriteImage returns an error unless one kernel may both read and write such an image.
	CheckReadWriteImage(*pixels.Image) error
	// IsPinned reports whether the driver has locked a range of host memory in place.
	IsPinned(p unsafe.Pointer, size int) bool
	// Available returns the bytes that resident memory leaves to calls.
	Available() int64
	// MappingFailed reports whether the self-test has refuted the trait MapsHostMemory.
	MappingFailed() bool
}

// A Resident is a buffer, a view of one, a matrix in one, or an image, in a device's memory.
// Equal values are the same object.
type Resident interface {
	// Describe fills a Description in. Returning one would cost a launch a copy for each buffer.
	Describe(*Description)
}

// A Description is what planning needs to know of a Resident.
type Description struct {
	Device *driver.Info
	Extent
	// Part is all that a kernel may see of the Extent, or nil if that is the whole of it, in order.
	Part  *layout.Part
	Elem  reflect.Type  // of a buffer
	Image *pixels.Image // nil for a buffer
	// ReadOnly says that kernels may not write to it, and WriteOnly that they may not read it.
	ReadOnly, WriteOnly bool
}

// An Extent is a range of bytes in one of a device's allocations.
type Extent struct {
	Allocation   uintptr
	Offset, Size int
}

// An Event is earlier work that a launch follows.
type Event interface {
	// Done is closed once the work has ended. It is nil for an event that stands for no work.
	Done() <-chan struct{}
	// Wait waits for the work, and returns its failure.
	Wait() error
}
