package memory

import (
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
)

// maxCommits bounds the threads that wait in Commit.
const maxCommits = 4

var zeroByte = []byte{0}

// Commit makes the driver allocate a new block now, and so may wait for the device. A driver may put that off
// until the first use, and then fail that command. By then a launch has done things that can't be tried again.
// It may be called on nil.
func (m *Manager) Commit(b *Block) error {
	if b == nil || b.committed || m.dev.Traits.AllocatesAtOnce {
		return nil
	}
	err := m.writeAByte(b.Handle)
	b.committed = err == nil
	return err
}

func (m *Manager) writeAByte(h cl.Mem) error {
	m.commits.Enter(maxCommits)
	defer m.commits.Leave(maxCommits)
	q, err := m.ownQueue()
	if err != nil {
		return err
	}
	var ev cl.Event
	if m.dev.Can(cl.FnEnqueueFillBuffer) {
		err = q.Fill(h, zeroByte, 0, 1, &ev)
	} else {
		err = q.Write(h, false, 0, 1, unsafe.Pointer(&zeroByte[0]), &ev)
	}
	if err != nil {
		return err
	}
	defer ev.Release()
	if err = ev.Wait(); err != nil {
		_ = q.Finish() // the buffer must be idle; the first failure is the one to report
	}
	return err
}

// ownQueue returns a queue on which no launch is ahead.
func (m *Manager) ownQueue() (cl.Queue, error) {
	if m.queue.Load() == 0 {
		q, err := m.dev.Context.NewQueue(m.dev.ID, 0)
		if err != nil {
			return 0, err
		}
		if !m.queue.CompareAndSwap(0, uintptr(q)) {
			q.Release() // another goroutine was quicker
		}
	}
	return cl.Queue(m.queue.Load()), nil
}
