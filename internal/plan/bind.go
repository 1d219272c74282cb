package plan

import (
	"errors"
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

// takeArguments sorts args into options and arguments, one for each parameter.
func (p *Plan) takeArguments(args []any) error {
	n := 0
	for _, v := range args {
		if o := p.Face.asOption(v); o != nil {
			if err := p.takeOption(o); err != nil {
				return err
			}
			continue
		}
		if p.Face.isBuildOption(v) {
			if p.caller != Source {
				return p.Errorf("the kernel is built already; pass build options to ocl.Build")
			}
			continue
		}
		if n == len(p.Args) {
			return p.tooMany(v)
		}
		a := &p.Args[n]
		a.Index, a.Param = n, &p.Sig.Params[n]
		a.unwrap(v, p.Face)
		n++
	}
	if n < len(p.Args) {
		return p.tooFew(n)
	}
	return nil
}

// bind checks an argument against its parameter.
func (p *Plan) bind(a *Argument) error {
	if err := p.bindByKind(a); err != nil || a.Kind != HostArray || p.caller != Enqueued {
		return err
	}
	return p.Refuse(a, "Enqueue takes no host arrays; %s, or use Start or Run", p.suggest(a.Param))
}

func (p *Plan) bindByKind(a *Argument) error {
	kind := a.Param.Type.Kind
	switch {
	case a.has(split|placeholder) && p.caller != Cluster:
		return p.Refuse(a, "package cluster's arguments are only for Group.Run")
	case a.has(placeholder) && kind != sig.Pointer:
		return p.bindValue(a)
	case a.has(In) && a.has(Out):
		return p.wrongForm(a, errors.New("without a wrapper, data goes both ways"))
	case a.Param.Space == sig.Local:
		return p.bindLocal(a)
	case kind == sig.Pointer && a.value == nil:
		return p.bindNull(a)
	case a.value == nil:
		return p.wrongKind(a)
	case kind == sig.Pointer:
		return p.bindPointer(a)
	case kind == sig.Image:
		return p.bindImage(a)
	case a.has(Out):
		return p.wrongForm(a, errors.New("a parameter that is passed by value gives nothing back"))
	case kind == sig.Sampler:
		return p.bindSampler(a)
	}
	return p.bindValue(a)
}

// bindNull binds a pointer that was given no value.
func (p *Plan) bindNull(a *Argument) error {
	switch {
	case !a.has(null | localMem):
		return p.Refuse(a, "%s", p.suggestForNil(a))
	case a.wrap != null:
		return p.wrongKind(a)
	case p.onTrial && p.isSurelyUsed(a), a.Param.Use.Always && (p.checker == nil || p.caller == Cluster): // otherwise the check of the bounds says where
		return p.refuseNull(a)
	}
	a.Kind = NullPointer
	return nil
}

// isSurelyUsed reports whether every launch goes through a pointer.
func (p *Plan) isSurelyUsed(a *Argument) bool {
	return a.Param.Use.Always || p.Record != nil && slices.ContainsFunc(p.Record.Accesses, func(use access.Access) bool {
		array := &p.Record.Arrays[use.Array]
		return use.Scope == 0 && array.Kind == access.Argument && array.Param == a.Index
	})
}

func (p *Plan) suggestForNil(a *Argument) string {
	if p.isSurelyUsed(a) {
		return p.suggest(a.Param)
	}
	return p.suggest(a.Param) + ", or ocl.Null() for a null pointer"
}

func (p *Plan) refuseNull(a *Argument) error {
	return p.Refuse(a, "every work-item uses it, so %s", p.suggest(a.Param))
}

// bindLocal binds a __local pointer.
func (p *Plan) bindLocal(a *Argument) error {
	if a.wrap != localMem {
		return p.wrongKind(a)
	}
	if a.local < 1 {
		return p.Refuse(a, "it needs at least one element")
	}
	taken := p.LocalMemory
	for i := range a.Index {
		if earlier := &p.Args[i]; earlier.Kind == LocalMemory {
			taken += earlier.Size
		}
	}
	info := p.Device.Info
	elemSize := max(a.Param.Type.Elem.Size, 1)
	most := max(int(info.LocalMemory)-taken, 0) / elemSize
	if a.local > most {
		return p.Refuse(a, "%s has %d bytes of local memory and %d are taken, so pass at most %d elements", info.Name, info.LocalMemory, taken, most)
	}
	a.Kind, a.Count, a.Size = LocalMemory, a.local, a.local*elemSize
	return nil
}
