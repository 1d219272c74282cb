package rt

import (
	"fmt"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/oclrun/oclrun/internal/cl"
)

const (
	// maxDefaultPool caps the pool's default bound, a quarter of the device's memory.
	maxDefaultPool = 2 << 30
	minBlock       = 4 << 10
	// collectAfter is the least growth of resident memory that starts a collection.
	collectAfter = 256 << 20
)

var lastID atomic.Uint64

// NewID returns a number that no other object has had.
func NewID() uint64 { return lastID.Add(1) }

// A Block is a pooled buffer. No queued work uses a block that is in the pool.
type Block struct {
	Handle cl.Mem
	ID     uint64
	Parts  []Arg // of a slab
	class
	idle uint64 // when it came back
}

// class is what makes blocks interchangeable.
type class struct{ size, parts int }

func (b *Block) release() {
	for _, part := range b.Parts {
		cl.Mem(part.Handle).Release()
	}
	b.Handle.Release()
}

// memory accounts for a device's memory, and holds the pool.
type memory struct {
	mu                sync.Mutex
	held, peak        int64
	pooled, poolLimit int64
	pool              map[class][]*Block
	clock             uint64

	resident, nextCollection int64
	owners                   map[*Mem]weak.Pointer[MemHandle]
	stores                   map[cl.Mem]*store
	samplers                 map[Sampler]Arg
}

func (m *memory) init(d *Device) {
	m.pool, m.owners = map[class][]*Block{}, map[*Mem]weak.Pointer[MemHandle]{}
	m.stores, m.samplers = map[cl.Mem]*store{}, map[Sampler]Arg{}
	m.nextCollection = min(collectAfter, d.Info.GlobalMemory/4)
	if m.poolLimit = d.Options.PoolLimit; m.poolLimit < 0 {
		m.poolLimit = min(d.Info.GlobalMemory/4, maxDefaultPool)
	}
}

func (m *memory) free() {
	m.trim(0)
	for _, s := range m.samplers {
		cl.Sampler(s.Handle).Release()
	}
}

// allocate accounts for size bytes, and calls create for them.
func (d *Device) allocate(size int, create func() (cl.Mem, error)) (cl.Mem, error) {
	m := &d.memory
	m.mu.Lock()
	if over := m.held + int64(size) - d.Info.GlobalMemory; over > 0 {
		m.trim(m.pooled - over)
	}
	// Drivers allocate lazily or from swap, so they notice too late or never.
	if m.held+int64(size) > d.Info.GlobalMemory {
		m.mu.Unlock()
		return 0, cl.AllocationFailure
	}
	m.held += int64(size)
	m.peak = max(m.peak, m.held)
	m.mu.Unlock()
	h, err := create()
	if err != nil {
		d.deallocate(0, size)
	}
	return h, err
}

func (d *Device) deallocate(h cl.Mem, size int) {
	h.Release()
	d.memory.mu.Lock()
	defer d.memory.mu.Unlock()
	d.memory.held -= int64(size)
}

func (d *Device) newBuffer(size int) (cl.Mem, error) {
	return d.allocate(size, func() (cl.Mem, error) { return d.Context.NewBuffer(cl.MemReadWrite, size, nil) })
}

// blockSize rounds size up by at most an eighth, so that like sizes share blocks.
func (d *Device) blockSize(size int) int {
	if d.Traits.ChecksAccesses { // it finds overruns only past the true end
		return size
	}
	step := 1 << max(bits.Len(uint(size-1))-4, 0)
	rounded := max((size+step-1)&^(step-1), minBlock)
	if int64(rounded) > d.Info.MaxBuffer || d.Options.MemoryLimit > 0 {
		return size
	}
	return rounded
}

// Get returns a block of at least size bytes, with any content.
func (d *Device) Get(size int) (*Block, error) { return d.get(class{size: d.blockSize(size)}) }

// SlotSize rounds size up to that of a slab's part.
func (d *Device) SlotSize(size int) int { return max(1<<bits.Len(uint(size-1)), d.Info.BaseAlign) }

// GetSlab returns a block that is cut into sub-buffers.
func (d *Device) GetSlab(parts, slot int) (*Block, error) { return d.get(class{parts * slot, parts}) }

func (d *Device) get(c class) (*Block, error) {
	m, size := &d.memory, c.size
	m.mu.Lock()
	if idle := m.pool[c]; len(idle) > 0 {
		b := idle[len(idle)-1]
		m.pool[c] = idle[:len(idle)-1]
		m.pooled -= int64(size)
		m.mu.Unlock()
		return b, nil
	}
	m.mu.Unlock()
	h, err := d.newBuffer(size)
	if err != nil {
		return nil, err
	}
	b := &Block{Handle: h, ID: NewID(), class: c}
	for i := range c.parts {
		part, err := h.Sub(i*size/c.parts, size/c.parts)
		if err != nil {
			b.release()
			d.deallocate(0, size)
			return nil, err
		}
		b.Parts = append(b.Parts, Arg{Handle: uintptr(part), ID: NewID()})
	}
	return b, nil
}

// Put returns a block to the pool.
func (d *Device) Put(b *Block) {
	m := &d.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	m.clock++
	b.idle = m.clock
	m.pool[b.class] = append(m.pool[b.class], b)
	m.pooled += int64(b.size)
	m.trim(m.poolLimit)
}

// maxSizes bounds the pool where sizes aren't rounded.
const maxSizes = 256

// trim frees the blocks that have been idle longest, down to limit bytes.
func (m *memory) trim(limit int64) {
	for m.pooled > max(limit, 0) || len(m.pool) > maxSizes {
		var oldest *Block
		for c, idle := range m.pool {
			if len(idle) == 0 {
				delete(m.pool, c)
			} else if oldest == nil || idle[0].idle < oldest.idle {
				oldest = idle[0]
			}
		}
		if oldest == nil {
			return
		}
		m.pool[oldest.class] = m.pool[oldest.class][1:]
		m.pooled -= int64(oldest.size)
		m.held -= int64(oldest.size)
		oldest.release()
	}
}

// Reclaim frees all the memory that it can: unreachable buffers, and the pool.
func (d *Device) Reclaim() {
	d.collect()
	d.memory.mu.Lock()
	defer d.memory.mu.Unlock()
	d.memory.trim(0)
}

// collect frees unreachable buffers now. Go's collector sees only their few
// bytes on the host, so it might not run for a long time by itself.
func (d *Device) collect() {
	runtime.GC()
	m := &d.memory
	var dead []*Mem
	m.mu.Lock()
	for mem, owner := range m.owners {
		if owner.Value() == nil {
			dead = append(dead, mem)
		}
	}
	m.mu.Unlock()
	for _, mem := range dead {
		mem.free(false)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.nextCollection = m.resident + max(m.resident/2, min(collectAfter, d.Info.GlobalMemory/4))
}

// NoMemory adds the sizes to an error that says that memory ran out.
func (d *Device) NoMemory(need int, err error) error {
	return fmt.Errorf("%s is out of memory or resources: this needs %d bytes, %d are held, and it has %d: %w",
		d.Info.Name, need, d.Stats().BytesHeld, d.Info.GlobalMemory, err)
}

// Fits returns an error if no single buffer can hold n elements of the given size.
func (d *Device) Fits(n, size int) error {
	if size > 0 && int64(n) > d.Info.MaxBuffer/int64(size) {
		return fmt.Errorf("%d elements of %d bytes are more than the largest buffer of %s, %d bytes; work on a part at a time, as ocl/cluster does",
			n, size, d.Info.Name, d.Info.MaxBuffer)
	}
	return nil
}
