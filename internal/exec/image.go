package exec

import (
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt/memory"
	"github.com/oclrun/oclrun/internal/rt/transfer"
)

// placeImage makes an image for pixels in the host's memory.
func (l *launch) placeImage(a *plan.Argument) error {
	mem, err := l.op.Dev.Memory.NewImage(a.Image)
	if err != nil {
		return err
	}
	l.takeOwn(a, mem)
	l.places[a.Index].image = a.Image
	l.noteTransfers(a, mem, 0)
	if a.Route.Zero { // OpenCL 1.0 can't fill an image
		zeros := transfer.Zeros(a.Image, mem)
		zeros.Index = a.Index
		l.uploads = append(l.uploads, zeros)
	}
	return nil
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
