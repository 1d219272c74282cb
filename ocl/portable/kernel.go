package portable

import (
	"fmt"

	"github.com/oclrun/oclrun/internal/clc/sig"
)

func (c *checker) kernels() {
	kernels, _ := c.unit.Signatures()
	for _, k := range kernels {
		c.kernel(k)
	}
}

// kernel checks a signature.
func (c *checker) kernel(k sig.Kernel) {
	if k.Err != nil {
		c.report(apart(k.Err.Pos), "source", k.Name, "%s; its parameters aren't checked", k.Err.Msg)
		return
	}
	size, count := 0, map[string]int{}
	for _, p := range k.Params {
		c.crossing(k, p)
		size += p.Type.Size
		switch kind := p.Type.Kind; {
		case kind == sig.Sampler:
			size += 4
			count["samplers"]++
		case kind == sig.Image:
			size += 8
			count[p.Access.String()+" images"]++
		case p.Space == sig.Constant:
			count["__constant parameters"]++
		}
	}
	count["bytes of parameters"] = size
	count["parameters"] = len(k.Params)
	for _, limit := range []struct {
		what string
		most int
	}{
		{"bytes of parameters", c.parameterSize}, {"parameters", c.parameters}, {"__constant parameters", constantArgs},
		{"read_only images", imagesIn}, {"write_only images", c.imagesOut}, {"samplers", samplers},
	} {
		if n := count[limit.what]; n > limit.most {
			c.report(apart(k.Pos), "parameters", k.Name+" "+limit.what, "%s has %d %s, but OpenCL %s guarantees only %d", k.Name, n, limit.what, c.target, limit.most)
		}
	}
	if g := k.WorkGroupSize; max(g[0], g[1], g[2]) > groupSize {
		c.report(apart(k.Pos), "work-group", k.Name, "%s requires work-groups of %d x %d x %d, but OpenCL %s guarantees only %d work-item; let the host choose the size",
			k.Name, g[0], g[1], g[2], c.target, groupSize)
	}
}

// crossing checks that a parameter's data means the same to the host and to every device.
func (c *checker) crossing(k sig.Kernel, p sig.Param) {
	t := p.Type
	if p.Space == sig.Local || t.Kind == sig.Pipe {
		return // the host never sees that memory
	}
	if t.Kind == sig.Pointer {
		t = t.Elem
		if t.Kind == sig.Opaque {
			return
		}
	}
	c.hostType(t, p.Pos, fmt.Sprintf("parameter %s of %s", p.Name, k.Name))
}

func (c *checker) hostType(t *sig.Type, pos sig.Position, what string) {
	problem := ""
	switch t.Kind {
	case sig.Bool:
		problem = "whose size differs between devices; use int or uchar"
	case sig.SizeT:
		problem = "whose size differs between devices; use a type such as uint or ulong"
	case sig.Pointer:
		problem = "a pointer, which can't cross to the host; use an index"
	case sig.Opaque:
		if t.Name != "queue_t" {
			problem = "which the host can't make"
		}
	case sig.Array:
		c.hostType(t.Elem, pos, what)
	case sig.Struct, sig.Union:
		c.hostFields(t)
	}
	if problem != "" {
		c.report(apart(pos), "host-type", pos.String()+what, "%s holds %s, %s", what, t.Name, problem)
	}
}

// hostFields checks a struct or union once, however many kernels and other structs hold it.
func (c *checker) hostFields(t *sig.Type) {
	if len(t.Fields) == 0 || c.shared[&t.Fields[0]] {
		return
	}
	c.shared[&t.Fields[0]] = true
	for _, f := range t.Fields {
		c.hostType(f.Type, f.Pos, fmt.Sprintf("field %s of %s, which a kernel shares with the host,", f.Name, t.Name))
	}
}
