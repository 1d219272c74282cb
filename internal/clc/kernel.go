package clc

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/oclrun/oclrun/internal/cbody"
	. "github.com/oclrun/oclrun/internal/clc/sig"
)

// kernel reads a kernel's definition or prototype. Any earlier prototype fills in what it leaves out.
func (r *reader) kernel(decl *cbody.Decl, prototype Kernel) Kernel {
	k := Kernel{Doc: cmp.Or(stripMarkers(r.src.Comment(decl.Start)), prototype.Doc)}
	err := r.try(func() { r.signature(&k, decl) })
	if err = cmp.Or(err, prototype.Err); err != nil {
		at := r.guessName(decl)
		name := r.toks[at].Text
		// The error may be a typedef's, which other kernels share.
		err = &Error{Pos: err.Pos, Msg: fmt.Sprintf("kernel %s: %s", name, strings.TrimPrefix(err.Msg, "kernel "+name+": "))}
		return Kernel{Name: name, Pos: r.position(at), Doc: k.Doc, Err: err}
	}
	k.WorkGroupSize = cmp.Or(k.WorkGroupSize, prototype.WorkGroupSize)
	if !decl.Body {
		k.Usage.Why = "a kernel without a body at " + k.Pos.String()
		return k
	}
	usage, uses := r.unit.Kernel(decl, r.linkedUsage)
	if usage.Known && len(uses) != len(k.Params) {
		k.Usage.Why = "a parameter list that isn't understood at " + k.Pos.String()
		return k
	}
	k.Usage = Usage(usage)
	for i, use := range uses {
		k.Params[i].Use = Use{
			Unused: use.Unused, ReadOnly: use.ReadOnly, ByID: use.ByID, Always: use.Always, Overwritten: use.Overwritten,
			NoID: use.NoID, Texel: use.Texel,
			Strides: [3]Stride{Stride(use.Strides[0]), Stride(use.Strides[1]), Stride(use.Strides[2])},
		}
	}
	return k
}

func (r *reader) linkedUsage(name string) (cbody.Usage, bool) {
	usage, ok := r.linked[name]
	return cbody.Usage(usage), ok
}

func (r *reader) signature(k *Kernel, decl *cbody.Decl) {
	parsed := r.parseKernel(decl.Start, decl.End)
	d := r.declare(r.specifiers(parsed.Specs, parsed.Body), &parsed.Declarators[0])
	if d.function == nil || d.name == "" {
		r.fail(d.at, "expected a name and a parameter list")
	}
	k.Name, k.Pos, k.WorkGroupSize = d.name, r.position(d.at), d.workGroupSize
	var few [8]Param
	params := few[:0]
	r.each(d.function, func(p declared) {
		if p.typ.kind != Void || p.name != "" || len(d.function.Params) > 1 {
			params = append(params, r.param(p))
		}
	})
	k.Params = append(k.Params, params...)
}

func (r *reader) param(d declared) Param {
	t := d.typ
	if t.kind == Array {
		elem := *t.elem
		elem.add(qualifiers{isConst: t.isConst, volatile: t.volatile, space: t.space})
		t = r.pointerTo(elem, d.at)
		t.restrict = d.typ.restrict
	}
	l := r.finish(&t, false, d.at)
	if r.nodes += l.nodes; r.nodes > maxNodes {
		r.fail(d.at, "the types of the source's parameters have more than %d parts", maxNodes)
	}
	p := Param{Name: d.name, TypeName: t.spelling, Type: l.Type, Pos: r.position(d.at)}
	switch t.kind {
	case Pointer:
		p.Space, p.Restrict, p.Volatile = t.elem.space, t.restrict, t.elem.volatile
		p.Const = t.elem.isConst || p.Space == Constant
		if p.Space == Private {
			r.fail(d.at, "the pointer %s must be __global, __constant or __local", d.name)
		}
	case Image, Pipe:
		p.Space, p.Access = Global, cmp.Or(t.access, ReadOnly)
	case Void:
		r.fail(d.at, "a parameter cannot be void")
	}
	return p
}
