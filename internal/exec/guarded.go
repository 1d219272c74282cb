package exec

import (
	"fmt"
	"log/slog"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/transfer"
)

// guardByte is the zones' pattern. As a float of any width it is tiny, so that
// adding to it changes it.
func guardByte(i int) byte { return 0x11 + byte(i%13) }

// canGuard returns an error unless dev can pass the middle of a buffer to a kernel.
func canGuard(dev *rt.Device) error {
	return dev.Need(cl.FnCreateSubBuffer, "checked mode's guard zones")
}

// warnOfGuardZones tells the user, once for a kernel, that checked mode sees little of it.
func (l *launch) warnOfGuardZones() {
	if p := l.plan; p.Checking == plan.ByGuardZones {
		l.kernel.warned.Do(func() {
			slog.Warn("ocl: checked mode can't instrument a kernel, so it has only guard zones", "kernel", p.Sig.Name, "why", p.WhyGuarded)
		})
	}
}

// placeGuarded puts an array between two guard zones.
func (l *launch) placeGuarded(a *plan.Argument) (err error) {
	p, guard := &l.places[a.Index], a.Route.Guard
	if err := canGuard(l.op.Dev); err != nil {
		return err
	}
	p.block, err = l.op.Dev.Memory.Get(a.Size + 2*guard)
	if err != nil {
		return err
	}
	middle, err := p.block.Handle.Sub(guard, max(a.Size, 1))
	if err != nil {
		return err
	}
	l.takeOwn(a, middle)
	p.guards = make([]byte, 2*guard)
	for i := range p.guards {
		p.guards[i] = guardByte(i)
	}
	l.uploads = append(l.uploads, l.guardMoves(a)...)
	if a.Kind == plan.HostArray {
		l.noteTransfers(a, p.block.Handle, guard)
	}
	return nil
}

func (l *launch) guardMoves(a *plan.Argument) []transfer.Move {
	p, guard := &l.places[a.Index], a.Route.Guard
	zone := func(content []byte, offset int) transfer.Move {
		return transfer.Move{Mem: p.block.Handle, Offset: offset, Host: layout.FlatBytes(content), Codec: bytesCodec, Index: a.Index}
	}
	return []transfer.Move{zone(p.guards[:guard], 0), zone(p.guards[guard:], guard+a.Size)}
}

// finishGuarded reports a write outside an array. If there is none, it queues
// the copying of results back to resident buffers.
func (l *launch) finishGuarded() error {
	args := l.plan.Args
	for i := range args {
		if a := &args[i]; a.Route.Way == plan.Guarded {
			if err := l.checkGuards(a); err != nil {
				return err
			}
		}
	}
	for i := range args {
		if a := &args[i]; a.Route.Way == plan.Guarded && a.Kind == plan.ResidentArray && a.Route.Download {
			if err := l.copyToResident(a); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *launch) checkGuards(a *plan.Argument) error {
	if err := l.op.Download(l.guardMoves(a)); err != nil {
		return err
	}
	index, damaged := nearestDamage(l.places[a.Index].guards, a.Size, max(a.Param.Type.Elem.Size, 1))
	if damaged {
		facts := plan.Overrun{Kernel: l.plan.Sig.Name, Param: a.Param.Name, Index: int64(index), Len: int64(a.Count), Write: true}
		text := fmt.Sprintf("the kernel wrote to %s[%d], outside its %d elements", a.Param.Name, index, a.Count)
		return blame(a, l.plan.Face.BoundsError(facts, text))
	}
	return nil
}

// nearestDamage returns the index of the damaged element that is nearest to an
// array of size bytes. guards holds the zone before it, and then the one after.
func nearestDamage(guards []byte, size, elemSize int) (index int, damaged bool) {
	guard := len(guards) / 2
	for distance := range guard {
		if after := guard + distance; guards[after] != guardByte(after) {
			return (size + distance) / elemSize, true
		}
		if before := guard - 1 - distance; guards[before] != guardByte(before) {
			return -1 - distance/elemSize, true
		}
	}
	return 0, false
}
