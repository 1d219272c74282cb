package portable

import (
	"fmt"

	"github.com/oclrun/oclrun/ocl/sigparse"
)

// kernel checks a signature.
func (c *checker) kernel(k sigparse.Kernel) {
	if k.Err != nil {
		c.report(k.Err.Pos, "source", k.Name, "%s; its parameters aren't checked", k.Err.Msg)
		return
	}
	size, count := 0, map[string]int{}
	for _, p := range k.Params {
		c.crossing(k, p)
		size += p.Type.Size
		switch kind := p.Type.Kind; {
		case kind == sigparse.Sampler:
			size += 4
			count["samplers"]++
		case kind == sigparse.Image:
			size += 8
			count[p.Access.String()+" images"]++
		case p.Space == sigparse.Constant:
			count["__constant parameters"]++
		}
	}
	count["bytes of parameters"] = size
	for _, limit := range []struct {
		what string
		most int
	}{
		{"bytes of parameters", c.parameterSize}, {"__constant parameters", constantArgs},
		{"read_only images", imagesIn}, {"write_only images", c.imagesOut}, {"samplers", samplers},
	} {
		if n := count[limit.what]; n > limit.most {
			c.report(k.Pos, "parameters", k.Name+" "+limit.what, "%s has %d %s, but OpenCL %s guarantees only %d", k.Name, n, limit.what, c.target, limit.most)
		}
	}
	if g := k.WorkGroupSize; max(g[0], g[1], g[2]) > groupSize {
		c.report(k.Pos, "work-group", k.Name, "%s requires work-groups of %d x %d x %d, but OpenCL %s guarantees only %d work-item; let the host choose the size",
			k.Name, g[0], g[1], g[2], c.target, groupSize)
	}
}

// crossing checks that a parameter's data means the same to the host and to every device.
func (c *checker) crossing(k sigparse.Kernel, p sigparse.Param) {
	t := p.Type
	if p.Space == sigparse.Local || t.Kind == sigparse.Pipe {
		return // the host never sees that memory
	}
	if t.Kind == sigparse.Pointer {
		if t = t.Elem; t.Kind == sigparse.Opaque {
			return
		}
	}
	c.hostType(t, p.Pos, fmt.Sprintf("parameter %s of %s", p.Name, k.Name))
}

func (c *checker) hostType(t *sigparse.Type, pos sigparse.Position, what string) {
	problem := ""
	switch t.Kind {
	case sigparse.Bool:
		problem = "whose size differs between devices; use int or uchar"
	case sigparse.SizeT:
		problem = "whose size differs between devices; use a type such as uint or ulong"
	case sigparse.Pointer:
		problem = "a pointer, which can't cross to the host; use an index"
	case sigparse.Opaque:
		if t.Name != "queue_t" {
			problem = "which the host can't make"
		}
	case sigparse.Array:
		c.hostType(t.Elem, pos, what)
	case sigparse.Struct, sigparse.Union:
		for _, f := range t.Fields {
			c.hostType(f.Type, f.Pos, fmt.Sprintf("field %s of %s, which a kernel shares with the host,", f.Name, t.Name))
		}
	}
	if problem != "" {
		c.report(pos, "host-type", pos.String()+what, "%s holds %s, %s", what, t.Name, problem)
	}
}
