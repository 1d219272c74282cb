package use

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/ir"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// maxCalls is how many ways of calling one function are remembered.
const maxCalls = 32

// A call is one way in which a function has been walked. Walking it so again would add nothing.
type call struct {
	args               []value
	certain, unordered bool
	result             value
}

func (w *walker) call(in *ir.Instr) value {
	var few [4]value
	args := few[:0]
	for i := range in.Args {
		args = append(args, w.arg(in, i))
	}
	unordered := in.Unordered || w.frame.unordered
	switch callee := in.Callee; {
	case callee == nil:
		return w.undeclared(in, args)
	case asksAboutWorkItem(in.Name):
		w.fail(in.At(), "a call of the source's own "+in.Name)
	case w.mayGoAstray(in):
		w.fail(in.At(), "a call of "+in.Name+", which may be the compiler's own,")
	case callee.Ambiguous():
		// Any overload may be the one that is called, or a built-in function of the same name.
		w.branch(0)
		d := w.unknownCall(args).dims
		for _, fn := range callee.Overloads {
			if len(fn.Type.Func.Params) == len(args) {
				d |= w.number(w.enter(fn, args, unordered, in.At()))
			}
		}
		w.merge()
		return value{dims: d}
	}
	return w.enter(in.Callee.Overloads[0], args, unordered, in.At())
}

// undeclared walks a call of a function that is built in, or a library's.
func (w *walker) undeclared(in *ir.Instr, args []value) value {
	if _, ok := w.linked[in.Name]; !ok {
		return w.builtin(in, args)
	}
	v := w.external(in.Name, args, in.At())
	if isKnown(in.Name) { // it may be either
		v.dims |= w.number(w.builtin(in, args))
	}
	return v
}

// enter walks a call of one of the source's functions.
func (w *walker) enter(callee *types.Func, args []value, unordered bool, at int) value {
	if callee.Def == nil {
		return w.external(callee.Name, args, at)
	}
	fn, problem := w.program.Func(callee)
	if problem != nil {
		panic(problem)
	}
	state := w.stateOf(fn)
	switch {
	case state.active:
		w.fail(at, "a recursive call of "+fn.Name)
	case len(args) != len(fn.Params):
		w.fail(at, "a call of "+fn.Name+" with another number of arguments")
	case state.pass != w.pass:
		state.pass, state.calls = w.pass, state.calls[:0]
	}
	certain := w.certain()
	for i := range state.calls {
		if c := &state.calls[i]; c.certain == certain && c.unordered == unordered && slices.Equal(c.args, args) {
			return c.result
		}
	}
	result := w.run(&frame{funcState: state, fn: fn, level: len(w.branches), unordered: unordered}, args)
	if w.frame != nil && len(state.calls) < maxCalls {
		state.calls = append(state.calls, call{slices.Clone(args), certain, unordered, result})
	}
	return result
}

func (w *walker) stateOf(fn *ir.Func) *funcState {
	state := w.funcs[fn]
	if state == nil {
		state = &funcState{values: make([]value, fn.Instrs), vars: make([]varState, len(fn.Vars)), loops: map[*ir.Instr]*taint{}}
		w.funcs[fn] = state
	}
	return state
}

func (w *walker) run(f *frame, args []value) value {
	f.active = true
	defer func() { f.active = false }()
	caller, left := w.frame, w.left
	w.frame = f
	w.group = w.group || f.fn.UsesLocal
	w.steps += len(args)
	for i, param := range f.fn.Params {
		v := w.convert(args[i], param.Type)
		if param.InMemory {
			w.leak(w.number(v))
			continue
		}
		w.declare(param)
		w.set(param, v)
	}
	w.block(f.fn.Body)
	if f.fn.HasGoto {
		f.result.dims |= w.memory() // any condition may decide which return is taken
	}
	w.frame, w.left = caller, left
	return f.result
}

// external stands for a function that a library defines.
func (w *walker) external(name string, args []value, at int) value {
	usage, ok := w.linked[name]
	switch {
	case !ok:
		w.fail(at, "a call of "+name+", which is declared but not defined,")
	case !usage.Known:
		w.fail(at, "a call of "+name+" (with "+usage.Why+")")
	}
	w.asked |= dimsOf(usage.Dims)
	w.extent |= dimsOf(usage.Extent)
	w.group = w.group || usage.Group
	w.grid = w.grid || usage.Grid
	w.leak(dimsOf(usage.IDValue))
	return w.unknownCall(args)
}

// unknownCall stands for a function that may do anything with its arguments.
func (w *walker) unknownCall(args []value) value {
	for _, a := range args {
		w.leak(w.number(a))
	}
	return value{dims: w.memory()}
}
