package transfer

import (
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/pixels"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// A Move is one array's way between the host and a buffer or an image.
type Move struct {
	// Mem is 0 if Via is the device's own view of the elements.
	Mem cl.Mem
	// Offset is where the array's first element lies in Mem, or would if Mem began early enough.
	Offset int
	// Skip and Drop count the elements at the start and at the end that aren't moved.
	Skip, Drop int
	// Via, unless it is nil, is the memory that the elements pass through.
	Via     []byte
	Image   *pixels.Image
	Host    layout.View
	Codec   *layout.Codec
	Staging Staging
	// OnlyChanges is for Codec.Unpack.
	OnlyChanges bool
	// Stored, unless it is nil, is what counts as changed whatever its value.
	Stored layout.ByteSet
	// Index is the argument's, for errors.
	Index int

	fetched bool
	packed  []byte // downloaded, and yet to be unpacked
}

// unpack stores downloaded elements in the host's array, from first on.
func (m *Move) unpack(data []byte, first int) error {
	return m.Codec.Unpack(data, &m.Host, first, m.results())
}

// check returns the error that unpacking the whole array would.
func (m *Move) check() error { return m.Codec.Check(m.packed, &m.Host, m.Skip, m.results()) }

func (m *Move) results() layout.Results {
	return layout.Results{OnlyChanges: m.OnlyChanges, Stored: m.Stored}
}

// Staging says whether a Move goes through the staging chunks.
type Staging uint8

// The choices. A launch's plan has made its own; other transfers leave it to the array's size and memory.
const (
	StagedIfFaster Staging = iota
	Staged
	Direct
)

// Len returns the number of elements that are moved.
func (m *Move) Len() int { return m.Host.Len() - m.Skip - m.Drop }

// Size returns the number of their bytes on the device.
func (m *Move) Size() int { return m.Len() * m.Codec.DeviceSize }

// start returns where in Mem those begin.
func (m *Move) start() int { return m.Offset + m.Skip*m.Codec.DeviceSize }

// Verbatim reports whether the host has the very bytes that the device needs.
func (m *Move) Verbatim() bool { return m.Codec.Same && m.Host.Contiguous() }

func (m *Move) blame(err error) error {
	if err == nil {
		return nil
	}
	return &queue.ArgFailure{Index: m.Index, Err: err}
}

// Zeros returns the upload that clears mem, an image like i.
func Zeros(i *pixels.Image, mem cl.Mem) Move {
	zeros := make([]byte, i.Bytes())
	return Move{Mem: mem, Image: i, Host: layout.Flat(unsafe.Pointer(&zeros[0]), len(zeros), 1), Codec: layout.Raw(1)}
}
