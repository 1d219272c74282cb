package launch

import (
	"fmt"
	"reflect"

	"github.com/oclrun/oclrun/internal/binding"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/memory"
	"github.com/oclrun/oclrun/internal/rt/queue"
	"github.com/oclrun/oclrun/internal/rt/transfer"
	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/program"
)

// A call is one launch, from checking its arguments to storing its results.
// Calls are reused with all their slices, so that a launch allocates nothing.
type call struct {
	*plan
	args       []argument
	values     []queue.Arg // what the kernel gets
	bytes      []byte      // holds the values that are passed by value
	given      [3]sizes    // by optionKind
	after      []*device.Event
	inspection *binding.Inspection

	ranges  []cl.Range // none, the launch, or its body and its tail
	storage [2]cl.Range
	items   int // work-items in dimension 0

	checked    bool // the arguments have passed
	hostArrays bool // some argument is in the host's memory
	mayFail    bool // a result may not fit its Go type, and then none may be stored
	prepares   bool // the kernel needs more than its arguments set

	kernel   *rt.Kernel
	op       rt.Op
	slab     *memory.Block
	up, down []transfer.Move
}

// argument is one parameter's Go value, and what the call has found out about it.
type argument struct {
	Arg
	given   any // with its wrappers
	vouched bool
	halo    int
	// A buffer or an image is either resident, in mem, or in the host's memory.
	mem   *rt.Mem
	host  layout.View
	codec *layout.Codec
	image *memory.Image
	fill  func() error // copies a matrix that has no plain layout into host

	count   int  // of the kernel's elements
	twin    int  // 1 + the earlier argument that is the same array, or 0
	stores  bool // results go to the caller
	changes bool // the kernel may write to it, whatever its declaration says
	crowded bool // it shares memory with another that is only read

	placement
}

func (a *argument) isArray() bool { return a.mem != nil || a.codec != nil }

// size returns the bytes that the kernel sees.
func (a *argument) size() int {
	if a.mem != nil {
		return a.mem.Size
	}
	return a.host.Len() * a.codec.DeviceSize
}

func (p *plan) newCall() *call {
	if c, ok := p.calls.Get().(*call); ok {
		return c
	}
	return &call{plan: p, args: make([]argument, len(p.sig.Params)), values: make([]queue.Arg, len(p.sig.Params))}
}

// reset forgets the arguments.
func (c *call) reset() {
	clear(c.args)
	clear(c.values)
	clear(c.after)
	clear(c.op.Uses)
	c.after, c.bytes, c.op.Uses, c.given, c.inspection = c.after[:0], c.bytes[:0], c.op.Uses[:0], [3]sizes{}, nil
	c.checked, c.hostArrays, c.prepares, c.mayFail = false, false, false, false
}

// recycle keeps c for another launch.
func (c *call) recycle() {
	if !c.remember() {
		c.reset()
	}
	c.op.Timed, c.op.Async, c.op.Launched, c.op.Times = false, false, false, queue.Times{}
	c.calls.Put(c)
}

// check binds args to the parameters and works out the geometry. It touches neither data nor device.
func (c *call) check(args []any, buildOptions bool) error {
	n := 0
	for _, v := range args {
		switch v := v.(type) {
		case Option:
			if err := c.option(&v); err != nil {
				return err
			}
			continue
		case program.Option:
			if !buildOptions {
				return c.errorf("the kernel is built already; pass build options to ocl.Build")
			}
			continue
		case *binding.Inspection:
			c.inspection = v
			continue
		}
		if n == len(c.args) {
			var a argument
			a.unwrap(v)
			return c.argError(n, fmt.Errorf("kernel wants %d arguments, got a further %s; call it as %s", n, a.describe(), c.declaration()))
		}
		c.args[n].unwrap(v)
		n++
	}
	if n < len(c.args) {
		return c.argError(n, fmt.Errorf("kernel wants %v, got nothing, since the call has %d arguments of %d; call it as %s", c.sig.Params[n], n, len(c.args), c.declaration()))
	}
	for i := range c.args {
		if err := c.bind(i); err != nil {
			return err
		}
	}
	if err := c.checkSharing(); err != nil {
		return err
	}
	if c.ranges = nil; c.inspection != nil {
		return c.inspect()
	}
	return c.shape()
}

func (c *call) option(o *Option) error {
	switch {
	case o.kind == after:
		for _, e := range o.after {
			if e.Done() == nil {
				return c.errorf("ocl.After has a nil event")
			}
		}
		c.after = append(c.after, o.after...)
	case !o.given: // the zero Option
	case c.given[o.kind].given:
		return c.errorf("ocl.%s is given twice", optionNames[o.kind])
	case o.dims > 3 || o.dims == 0 && o.kind != localSize:
		return c.errorf("ocl.%s takes one to three numbers, not %d", optionNames[o.kind], o.dims)
	case min(o.n[0], o.n[1], o.n[2]) < 0:
		return c.errorf("ocl.%s %v is negative", optionNames[o.kind], o.sizes)
	default:
		c.given[o.kind] = o.sizes
	}
	return nil
}

func (c *call) bind(i int) error {
	a, p := &c.args[i], &c.sig.Params[i]
	kind, local := p.Type.Kind, p.Space == sig.Local
	switch {
	case a.wrap&(split|placeholder) != 0 && (c.inspection == nil || !c.inspection.Splits):
		return c.wrong(i, "package cluster's arguments are only for Group.Run")
	case a.wrap&placeholder != 0 && kind != sig.Pointer:
		a.value = c.inspection.Largest
		return c.bindValue(i, reflect.TypeOf(a.value))
	case a.wrap&(in|out) == in|out:
		return c.wrong(i, "without a wrapper, data goes both ways")
	case local && a.wrap == localMem:
		return c.bindLocal(i)
	case a.wrap == null && kind == sig.Pointer && !local:
		if p.Use.Always {
			return c.wrong(i, "every work-item uses it, so %s", suggest(p))
		}
		return nil
	case a.value == nil && a.wrap&(localMem|null) == 0 && kind == sig.Pointer && !local:
		return c.wrong(i, "%s, or ocl.Null() for a null pointer", suggest(p))
	case a.value == nil || local:
		return c.wrong(i, "%s", suggest(p))
	case kind == sig.Pointer:
		return c.bindPointer(i)
	case kind == sig.Image:
		return c.bindImage(i)
	case a.wrap&out != 0:
		return c.wrong(i, "a parameter that is passed by value gives nothing back")
	case kind == sig.Sampler:
		return c.bindSampler(i)
	}
	return c.bindValue(i, reflect.TypeOf(a.value))
}
