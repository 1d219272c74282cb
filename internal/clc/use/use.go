// Package use proves what a kernel does with its work-item and with its pointers: a sig.Usage, and a sig.Use
// for each parameter. Whatever it can't follow makes it claim nothing.
//
// It walks the IR in the order of execution, into every call, with values reduced to what matters here.
package use

import (
	"github.com/oclrun/oclrun/internal/clc/ir"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// Past these limits a kernel counts as not understood.
const (
	maxDepth     = 8192     // blocks in blocks, through calls
	maxSteps     = 8 << 20  // instructions walked for one kernel
	maxUnitSteps = 64 << 20 // and for all of a source's
)

// An Analyser analyses the functions of one program. It is not safe for concurrent use.
type Analyser struct {
	program *ir.Program
	linked  map[string]sig.Usage

	funcs map[*ir.Func]*funcState
	steps int // taken by all walks
	pass  int // counts the passes of all walks
}

// NewAnalyser returns an analyser. linked describes the functions that the source only declares.
func NewAnalyser(p *ir.Program, linked map[string]sig.Usage) *Analyser {
	return &Analyser{program: p, linked: linked, funcs: make(map[*ir.Func]*funcState)}
}

// A dims is a set of dimensions, with bit d for get_global_id(d).
type dims uint8

const allDims dims = 7

func dimsOf(set [3]bool) (d dims) {
	for i, in := range set {
		if in {
			d |= 1 << i
		}
	}
	return d
}

func (d dims) array() [3]bool { return [3]bool{d&1 != 0, d&2 != 0, d&4 != 0} }

// facts gathers what a walk sees of one pointer parameter of the kernel.
type facts struct {
	elem        *types.Type
	touched     bool
	strides     [3]sig.Stride
	escaped     bool // a pointer into it went where it can't be followed
	other       bool // it is used in some way that isn't p[id]
	read        bool
	written     bool
	always      bool
	overwritten bool
	idBits      uint8 // the fewest among its uses as p[id]; 0 if there is none
	offsets     dims  // what its subscripts depend on
}

// Kernel analyses a kernel that has a body. There is a Use for each parameter if the Usage is Known.
func (a *Analyser) Kernel(fn *types.Func) (sig.Usage, []sig.Use) {
	params := fn.Type.Func.Params
	found := make([]facts, len(params))
	usage := a.analyse(fn, found)
	if !usage.Known {
		return usage, nil
	}
	uses := make([]sig.Use, len(params))
	for i, f := range found {
		if params[i].Type.Kind != sig.Pointer || f.escaped {
			continue
		}
		byID := f.idBits > 0 && !f.other
		uses[i] = sig.Use{
			Unused:      !params[i].Mentioned,
			ReadOnly:    !f.written,
			ByID:        byID,
			Always:      f.always,
			Overwritten: byID && f.overwritten,
			NoID:        (allDims &^ f.offsets).array(),
			Strides:     f.strides,
		}
		if (byID || f.always) && (usage.IDBits == 0 || int(f.idBits) < usage.IDBits) {
			usage.IDBits = int(f.idBits)
		}
	}
	return usage, uses
}

// Function analyses all overloads of a library's function, for callers that won't see its body.
func (a *Analyser) Function(name string) sig.Usage {
	o := a.program.Unit.Lookup(name)
	if o == nil || o.Kind != types.Function || o.IsObscure() {
		return sig.Usage{Why: "the declaration of " + name + " isn't understood"}
	}
	all := sig.Usage{Known: true}
	for _, fn := range o.Overloads {
		one := a.analyse(fn, nil)
		if !one.Known {
			return one
		}
		all.Dims = (dimsOf(all.Dims) | dimsOf(one.Dims)).array()
		all.Extent = (dimsOf(all.Extent) | dimsOf(one.Extent)).array()
		all.IDValue = (dimsOf(all.IDValue) | dimsOf(one.IDValue)).array()
		all.Group = all.Group || one.Group
		all.Grid = all.Grid || one.Grid
	}
	return all
}

// analyse walks a function until nothing more is found to depend on an id. A loop can carry a dependence
// back to code that has already been walked, hence the passes. params is nil unless it is a kernel.
func (a *Analyser) analyse(fn *types.Func, params []facts) (usage sig.Usage) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *syntax.Error:
			usage = sig.Usage{Why: r.Msg + " at " + a.program.Unit.File.Position(r.At).String()}
		default:
			panic(r)
		}
	}()
	w := walker{Analyser: a, limit: min(a.steps+maxSteps, maxUnitSteps), firstPass: a.pass + 1, changed: true}
	args := make([]value, len(fn.Type.Func.Params))
	for w.changed {
		a.pass++
		w.changed, w.loaded = false, false
		for i := range params {
			args[i] = argument(&params[i], fn.Type.Func.Params[i].Type, i)
		}
		w.leak(w.enter(fn, args, false, fn.At).dims)
	}
	return sig.Usage{Known: true, Dims: w.asked.array(), Group: w.group, Grid: w.grid, Extent: w.extent.array(), IDValue: w.leaked.array()}
}

// argument forgets what was found of a kernel's ith parameter, and returns its value.
func argument(f *facts, t *types.Type, i int) (v value) {
	*f = facts{elem: types.Unknown}
	switch {
	case t.Kind == sig.Pointer:
		f.elem = t.Elem
		v.param, v.exact = f, true
	case idBits(t) > 0:
		v.factor = sig.Stride{Times: 1, Param: int16(i) + 1}
	}
	return v
}

// idBits returns the value bits of an integer type that is wide enough for an id, and otherwise 0.
func idBits(t *types.Type) uint8 {
	if !t.IsInteger() || t.Record != nil || t.Inferred {
		return 0
	}
	var bits uint8
	switch t.Size {
	case 4:
		bits = 32
	case 8, 0: // long long has at least as many as long
		bits = 64
	default:
		return 0
	}
	if t.Signed {
		bits--
	}
	return bits
}
