package cltest

import (
	"encoding/binary"
	"sync"

	"github.com/oclrun/oclrun/internal/cl"
)

// FakeSource is the only program that the fake driver knows.
const FakeSource = `__kernel void add(__global const int *a, __global int *c, int v) {
	size_t i = get_global_id(0);
	c[i] += a[i] + v;
}`

// launch serves clEnqueueNDRangeKernel.
func (f *Fake) launch(a []uintptr) uintptr {
	const invalidWorkGroupSize = -54
	optional := func(addr uintptr) uintptr {
		if addr == 0 {
			return 0
		}
		return *at[uintptr](addr)
	}
	first, n, local := optional(a[3]), optional(a[4]), optional(a[5])
	if local > uintptr(f.vendor.MaxGroup) || local > 0 && n%local != 0 {
		return Refuse(cl.FnEnqueueNDRangeKernel, a, invalidWorkGroupSize)
	}
	args := f.get(a[1]).args
	in, out, v := f.get(args[0]).data, f.get(args[1]).data, uint32(args[2])
	f.enqueue(a, false, func() {
		if f.vendor.AbortsOnOverlap {
			s := shape{local, first != 0}
			f.running.enter(s)
			defer f.running.leave(s)
		}
		if hook := f.hook.Load(); hook != nil {
			(*hook)()
		}
		le := binary.LittleEndian
		for i := 4 * first; i < 4*(first+n); i += 4 {
			le.PutUint32(out[i:], le.Uint32(out[i:])+le.Uint32(in[i:])+v)
		}
	})
	return 0
}

// OnKernel makes each launch from now on call hook as it starts to run, on its queue's goroutine.
func (f *Fake) OnKernel(hook func()) { f.hook.Store(&hook) }

type shape struct {
	local  uintptr
	offset bool
}

// running counts the launches that run now. Its lock orders the queues in the race
// detector's eyes, so only a vendor that needs it uses it.
type running struct {
	mu     sync.Mutex
	shapes map[shape]int // guarded by mu
}

func (r *running) enter(s shape) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shapes[shape{s.local, !s.offset}] > 0 {
		panic("launches with and without an offset run at once")
	}
	r.shapes[s]++
}

func (r *running) leave(s shape) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shapes[s]--
}
