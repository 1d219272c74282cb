package memory

import (
	"math/bits"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

const (
	minBlock = 4 << 10
	// maxClasses bounds the pool where sizes aren't rounded.
	maxClasses = 256
)

// A Block is a pooled buffer. No queued work uses a block that is in the pool.
type Block struct {
	Handle cl.Mem
	ID     uint64
	// Parts are its sub-buffers, if it is from GetDivided.
	Parts []queue.Arg

	class     class
	committed bool   // see Commit
	idleSince uint64 // guarded by Manager.mu
}

// class is what makes blocks interchangeable.
type class struct{ size, parts int }

// Size returns the number of bytes.
func (b *Block) Size() int { return b.class.size }

func (b *Block) release() {
	for _, part := range b.Parts {
		cl.Mem(part.Handle).Release()
	}
	b.Handle.Release()
}

func releaseAll(blocks []*Block) {
	for _, b := range blocks {
		b.release()
	}
}

// pool holds the idle blocks of each class, the oldest first.
type pool struct {
	idle  map[class][]*Block
	bytes int64
	clock uint64
}

func (p *pool) put(b *Block) {
	p.clock++
	b.idleSince = p.clock
	p.idle[b.class] = append(p.idle[b.class], b)
	p.bytes += int64(b.class.size)
}

// takeNewest returns nil if the class has no block.
func (p *pool) takeNewest(c class) *Block {
	idle := p.idle[c]
	if len(idle) == 0 {
		return nil
	}
	p.idle[c] = idle[:len(idle)-1]
	p.bytes -= int64(c.size)
	return idle[len(idle)-1]
}

// takeOldest returns nil if the pool is empty. It forgets the classes that are.
func (p *pool) takeOldest() (oldest *Block) {
	for c, idle := range p.idle {
		if len(idle) == 0 {
			delete(p.idle, c)
		} else if oldest == nil || idle[0].idleSince < oldest.idleSince {
			oldest = idle[0]
		}
	}
	if oldest != nil {
		p.idle[oldest.class] = p.idle[oldest.class][1:]
		p.bytes -= int64(oldest.class.size)
	}
	return oldest
}

// blockSize rounds size up by at most an eighth, so that like sizes share blocks.
func (m *Manager) blockSize(size int) int {
	step := 1 << max(bits.Len(uint(size-1))-4, 0)
	rounded := max((size+step-1)&^(step-1), minBlock)
	if m.exactSizes || int64(rounded) > m.dev.Info.MaxBuffer {
		return size
	}
	return rounded
}

// Get returns a block of at least size bytes, with any content.
func (m *Manager) Get(size int) (*Block, error) { return m.get(class{size: m.blockSize(size)}) }

// GetDivided returns a block that is cut into sub-buffers of one size, which
// must be a multiple of the device's BaseAlign.
func (m *Manager) GetDivided(parts, partSize int) (*Block, error) {
	return m.get(class{parts * partSize, parts})
}

func (m *Manager) get(c class) (*Block, error) {
	m.mu.Lock()
	b := m.pool.takeNewest(c)
	m.mu.Unlock()
	if b != nil {
		return b, nil
	}
	h, err := m.newBuffer(c.size)
	if err != nil {
		return nil, err
	}
	b = &Block{Handle: h, ID: core.NewID(), class: c}
	for i := range c.parts {
		part, err := h.Sub(i*c.size/c.parts, c.size/c.parts)
		if err != nil {
			b.release()
			m.deallocate(0, c.size)
			return nil, err
		}
		b.Parts = append(b.Parts, queue.Arg{Handle: uintptr(part), ID: core.NewID()})
	}
	return b, nil
}

// Put returns a block to the pool.
func (m *Manager) Put(b *Block) {
	m.mu.Lock()
	m.pool.put(b)
	evicted := m.trim(m.poolLimit)
	m.mu.Unlock()
	releaseAll(evicted)
}

func (m *Manager) emptyPool() {
	m.mu.Lock()
	evicted := m.trim(0)
	m.mu.Unlock()
	releaseAll(evicted)
}

// trim takes out the blocks that have been idle longest, down to limit bytes,
// with m locked. The caller releases them once it has unlocked m.
func (m *Manager) trim(limit int64) (evicted []*Block) {
	for m.pool.bytes > max(limit, 0) || len(m.pool.idle) > maxClasses {
		b := m.pool.takeOldest()
		if b == nil {
			break
		}
		m.held -= int64(b.class.size)
		evicted = append(evicted, b)
	}
	return evicted
}
