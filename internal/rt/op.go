package rt

import (
	"cmp"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/rt/queue"
	"github.com/oclrun/oclrun/internal/rt/transfer"
)

// A Use is an operation's access to resident memory.
type Use struct {
	Mem   *Mem
	Write bool
	// Replaces says that it writes all of Mem, and reads none of what was there.
	Replaces bool
}

// An Op is a launch with its transfers, or a transfer alone. Set Dev and Uses;
// call Hold if commands other than Launch touch the Uses; then Begin, the
// commands, Wait and End. The commands are transfer.Op's, and the rest is
// queue.Op's. An Op can be used again, and then allocates nothing.
type Op struct {
	Dev  *Device
	Uses []Use
	// Variables is that of the program whose kernel it launches, if any.
	Variables *queue.Ref
	transfer.Op
}

// prepare passes Dev and Uses on to the parts, unless the operation is under way.
func (o *Op) prepare() {
	if o.Active() {
		return
	}
	o.On(o.Dev.Queues, o.Dev.Transfers)
	for _, u := range o.Uses {
		if u.Replaces && u.Write && u.Mem.isWhole {
			o.Replace(&u.Mem.ref)
		} else {
			o.Use(&u.Mem.ref, u.Write)
		}
	}
	if o.Variables != nil {
		o.Use(o.Variables, true)
	}
}

// Hold keeps all other work away from the Uses until Unhold or End.
func (o *Op) Hold() error {
	o.prepare()
	return o.Op.Hold()
}

// Begin picks the queue, unless o has one.
func (o *Op) Begin() error {
	o.prepare()
	return o.Op.Begin()
}

// Launch queues k over each range, after all earlier work on the Uses. It calls
// Begin if that wasn't done. last says that Wait comes next.
func (o *Op) Launch(k *queue.Kernel, args []queue.Arg, ranges []cl.Range, last bool) error {
	o.prepare()
	return o.Op.Launch(k, args, ranges, last)
}

// Enqueue is a whole operation that is only a launch, and that nobody waits for.
func (o *Op) Enqueue(k *queue.Kernel, args []queue.Arg, ranges []cl.Range) error {
	o.prepare()
	return o.Op.Enqueue(k, args, ranges)
}

// Do runs commands on resident memory, after all earlier work on it, and waits for them.
func Do(commands func(*Op) error, uses ...Use) error {
	o := &Op{Dev: uses[0].Mem.Dev, Uses: uses}
	if !o.Dev.Acquire() {
		return queue.ErrClosedBuffer
	}
	defer o.Dev.Release()
	defer o.Dev.Programs.Settle()
	defer o.End()
	err := o.Hold()
	if err == nil {
		err = o.Begin()
	}
	if err == nil {
		err = commands(o)
	}
	if err != nil {
		o.Fail(err)
	}
	o.Unhold()
	return cmp.Or(err, o.Wait())
}
