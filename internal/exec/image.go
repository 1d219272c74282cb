package exec

import (
	"errors"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/pixels"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/rt/memory"
	"github.com/oclrun/oclrun/internal/rt/queue"
	"github.com/oclrun/oclrun/internal/rt/transfer"
)

// placeImage makes an image for pixels in the host's memory.
func (l *launch) placeImage(a *plan.Argument) error {
	if err := l.makeImage(a); err != nil {
		return err
	}
	mem := cl.Mem(l.values[a.Index].Handle)
	l.noteTransfers(a, mem, 0)
	if a.Route.Zero { // OpenCL 1.0 can't fill an image
		zeros := transfer.Zeros(a.Image, mem)
		zeros.Index = a.Index
		l.uploads = append(l.uploads, zeros)
	}
	return nil
}

func (l *launch) makeImage(a *plan.Argument) error {
	if a.Image.Kind == pixels.Buffer1D {
		if err := l.takeBlock(a); err != nil {
			return err
		}
		return l.placeOverBuffer(a, l.places[a.Index].block.Handle)
	}
	mem, err := l.op.Dev.Memory.NewImage(a.Image)
	if err == nil {
		l.takeOwn(a, mem)
		l.places[a.Index].image = a.Image
	}
	return err
}

// placeOverBuffer passes the kernel an image that has a buffer's memory.
func (l *launch) placeOverBuffer(a *plan.Argument, buffer cl.Mem) error {
	mem, err := l.op.Dev.Memory.NewImageOver(buffer, a.Image)
	if errors.Is(err, cl.InvalidMemObject) {
		return l.plan.Refuse(a, "this driver lays an image only over a whole buffer, not a view: %w", errors.ErrUnsupported)
	}
	l.places[a.Index].over = mem
	l.values[a.Index] = queue.Arg{Handle: uintptr(mem), ID: core.NewID()}
	return err
}

// addressingModes holds the cl_addressing_mode of each plan.Addressing.
var addressingModes = [...]uintptr{plan.ClampToEdge: 0x1131, plan.ClampToBorder: 0x1132, plan.Repeat: 0x1133, plan.MirroredRepeat: 0x1134}

// The values of cl_filter_mode.
const filterNearest, filterLinear = 0x1140, 0x1141

func (l *launch) loadSampler(a *plan.Argument) (err error) {
	s := memory.Sampler{Normalized: a.Sampler.Normalized, Addressing: addressingModes[a.Sampler.Address], Filter: filterNearest}
	if a.Sampler.Linear {
		s.Filter = filterLinear
	}
	l.values[a.Index], err = l.op.Dev.Memory.Sampler(s)
	return err
}
