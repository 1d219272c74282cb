package plan

import "github.com/oclrun/oclrun/internal/clc/access"

// A kernel that reads a CL_MEM_WRITE_ONLY buffer gets undefined values, and no error. So a launch that is known
// to is refused, and one that isn't known not to works on a copy.

// reading is what is known of a kernel's reads through a parameter.
type reading uint8

const (
	mayRead reading = iota
	neverReads
	reads
)

func (p *Plan) reading(a *Argument) reading {
	switch {
	case a.Param.Use.Unused:
		return neverReads
	case a.Param.Const, a.Param.Use.ReadOnly:
		return reads
	case p.Record == nil:
		return mayRead
	}
	known := mayRead
	for i, array := range p.Record.Arrays {
		if array.Kind != access.Argument || array.Param != a.Index {
			continue
		}
		if !array.Lost {
			known = neverReads
		}
		for _, use := range p.Record.Accesses {
			switch {
			case int(use.Array) != i:
			case !use.Write:
				return reads
			case use.Partial: // as an atomic function's is
				known = mayRead
			}
		}
	}
	return known
}

// checkWriteOnly refuses a buffer that the kernel reads and may not.
func (p *Plan) checkWriteOnly(a *Argument) error {
	if !a.memory.WriteOnly {
		return nil
	}
	known := p.reading(a)
	if known == reads {
		return p.Refuse(a, "it was created with CL_MEM_WRITE_ONLY, and the kernel reads it; create it with CL_MEM_READ_WRITE, or copy it to a buffer from buffers.New")
	}
	a.mayReadWriteOnly = known == mayRead
	return nil
}
