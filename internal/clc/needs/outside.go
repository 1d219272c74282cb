package needs

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// A library may call a function that another library, or the program, defines. Its summary lists such calls, and
// they are followed once a kernel reaches them.

// maxCalls bounds the calls that a summary lists. The others count as calls of code that isn't at hand.
const maxCalls = 256

// declared returns the summary of a function whose body is elsewhere: it hands its parameters to that.
func declared(fn *types.Func) *summary {
	call := sig.Call{Name: fn.Name, Params: spell(fn)}
	for i := range fn.Type.Func.Params {
		call.Args = append(call.Args, sig.Argument{Param: i + 1})
	}
	return &summary{Needs: sig.Needs{Read: true, Complete: true}, calls: []sig.Call{call}}
}

func passesImage(call sig.Call) bool { return len(call.Args) > 0 }

// passCalls adds a callee's calls, with its parameters replaced by its arguments.
func (w *walker) passCalls(calls []sig.Call, args []sig.Argument) {
	for _, call := range calls {
		passed := make([]sig.Argument, len(call.Args))
		for i, inner := range call.Args {
			passed[i] = argument(args, inner.Param-1)
			passed[i].Linear = passed[i].Linear || inner.Linear
		}
		if !slices.ContainsFunc(passed, w.isImage) {
			passed = nil
		}
		call.Args, call.Conditional = passed, call.Conditional || w.mayChoose()
		if len(w.calls) < maxCalls {
			w.calls = append(w.calls, call)
		} else {
			w.callOneOf([]*summary{{}}, passed)
		}
	}
}

// followCalls adds what a kernel's calls need, and those that they lead to.
func (w *walker) followCalls() {
	certain := w.Private
	for i := 0; i < len(w.calls); i++ {
		call := w.calls[i]
		w.parted = call.Conditional
		w.callOneOf(w.definitions(call), call.Args)
	}
	// It isn't known whether such a callee is inlined, nor always whether it is called.
	w.Private.Inlined, w.Private.Largest = certain.Inlined, certain.Largest
}

// definitions returns the summaries of the functions that a call may go to, in the program or in a library.
func (w *walker) definitions(call sig.Call) []*summary {
	if o := w.unit.Lookup(call.Name); o != nil && w.linked[call.Name] == nil && !o.IsObscure() {
		for _, fn := range o.Overloads {
			if fn.Def != nil && !fn.Def.Static && spell(fn) == call.Params {
				return []*summary{w.defined(fn)}
			}
		}
	}
	return w.fromLibrary(call.Name, call.Params)
}
