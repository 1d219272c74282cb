package algo

import (
	"errors"
	"fmt"
	"time"

	"github.com/oclrun/oclrun/internal/kit"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
)

// An array is a buffer that a function was given.
type array struct {
	name string
	arg  any // what a kernel gets for it
	mem  *rt.Mem
	n    int
	err  error
}

// input describes a buffer that is only read.
func input(name string, buffer rt.Resident) *array {
	a := &array{name: name, arg: buffer}
	if a.mem, a.err = rt.HandleOf(buffer).Mem(); a.err == nil {
		a.n = a.mem.Size / int(a.mem.Elem.Size())
	}
	return a
}

// output describes a buffer that is written to.
func output(name string, buffer rt.Resident) *array {
	a := input(name, buffer)
	if a.err == nil && a.mem.ReadOnly {
		a.err = errors.New("it was created with CL_MEM_READ_ONLY")
	}
	return a
}

// sameLength returns an error unless a is as long as b.
func sameLength(a, b *array) error {
	if a.n != b.n {
		return fmt.Errorf("%s has %d elements, but %s has %d; use View for a part", a.name, a.n, b.name, b.n)
	}
	return nil
}

// A call is one function's use of an engine.
type call struct {
	*engine
	workspace *workspace // nil until it needs scratch memory
	taken     int        // of workspace.small
	usedBulk  bool
}

// on calls f with the engine of a device.
func on(d *rt.Device, f func(*call) error) error {
	e, err := kit.Enter(d, newEngine)
	if err != nil {
		return err
	}
	defer kit.Leave[*engine](d)
	c := &call{engine: e}
	err = f(c)
	if c.usedBulk {
		c.workspace.bulkUsed = time.Now()
	}
	if c.workspace != nil {
		e.putWorkspace(c.workspace)
	}
	return err
}

// with calls f with the engine of the arrays' device.
func with(arrays []*array, f func(*call) error) error {
	first := arrays[0]
	for _, a := range arrays {
		if a.err != nil {
			return fmt.Errorf("%s: %w", a.name, a.err)
		}
		if a.mem.Dev != first.mem.Dev {
			return fmt.Errorf("%s is on another device (%s) than %s (%s); copy it there with CopyFrom",
				a.name, a.mem.Dev.Info.Name, first.name, first.mem.Dev.Info.Name)
		}
	}
	return on(first.mem.Dev, f)
}

// reserving is with, for a function that uses an array in several launches. No other goroutine's work gets between them.
func reserving(arrays []*array, f func(*call) error) error {
	return with(arrays, func(c *call) error {
		return whileReserved(arrays, func() error { return f(c) })
	})
}

func whileReserved(arrays []*array, f func() error) error {
	mems := make([]*rt.Mem, len(arrays))
	for i, a := range arrays {
		mems[i], a.arg = a.mem, a.mem.Pass()
	}
	reservation, err := rt.Reserve(mems...)
	if err != nil {
		return err
	}
	defer reservation.Release()
	return f()
}

// A scratch is memory with any content, which is the call's until it returns.
type scratch = *kit.Loan[byte]

func (c *call) space() *workspace {
	if c.workspace == nil {
		c.workspace = c.takeWorkspace()
	}
	return c.workspace
}

// scratch returns a further piece of memory, of at least size bytes.
func (c *call) scratch(size int) (scratch, error) {
	w := c.space()
	if c.taken == len(w.small) {
		w.small = append(w.small, new(kit.Scratch[byte]))
	}
	c.taken++
	return c.reserve(w.small[c.taken-1], size)
}

// bulk returns one of the three pieces that may be as large as an array.
func (c *call) bulk(which, size int) (scratch, error) {
	w := c.space()
	c.usedBulk = true
	return c.reserve(&w.bulk[which], size)
}

func (c *call) reserve(s *kit.Scratch[byte], size int) (scratch, error) {
	if err := s.Reserve(c.dev, size); err != nil {
		return nil, fmt.Errorf("scratch memory: %w", err)
	}
	return s.Buffer(), nil
}

// launch runs a kernel if wait is set, as host arrays need, and otherwise enqueues it.
func (p *program) launch(name string, wait bool, args []any) error {
	k, err := p.Kernel(name)
	switch {
	case err != nil:
		return err
	case wait:
		return k.Run(args...)
	}
	return k.Enqueue(args...)
}

// inGroups returns the options for a number of p's groups.
func (p *program) inGroups(groups int) []any {
	return []any{ocl.GlobalSize(groups * p.group), ocl.LocalSize(p.group)}
}

// enqueue enqueues a number of a kernel's groups.
func (p *program) enqueue(name string, groups int, args ...any) error {
	return p.launch(name, false, append(args, p.inGroups(groups)...))
}

// enqueueEach enqueues at least n work-items of a kernel whose groups don't matter.
func (c *call) enqueueEach(p *program, name string, n int, args ...any) error {
	group := min(256, c.dev.Info.MaxWorkGroupSize, c.dev.Info.MaxWorkItemSizes[0])
	return p.launch(name, false, append(args, ocl.GlobalSize(ceilDiv(n, group)*group), ocl.LocalSize(group)))
}
