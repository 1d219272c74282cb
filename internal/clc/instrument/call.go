package instrument

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// call is value for a call.
func (f *function) call(e *syntax.Call) string {
	s := f.newSteps()
	if fn := f.callee(e); fn != nil {
		return s.result(s.callHelper(e, fn))
	}
	return s.result(s.callBuiltin(e))
}

// callee returns a function of the source's whose parameters take a call's bounds, and has all that the call may
// mean instrumented. It is nil if the call may mean a built-in function.
func (f *function) callee(e *syntax.Call) *types.Func {
	o := f.ObjectOf(e.Func)
	if o == nil {
		return nil
	}
	candidates := o.Overloads
	if fn := f.Callee(e); fn != nil {
		candidates = []*types.Func{fn}
	} else if types.IsStandard(o.Name) || types.MayBeBuiltin(o.Name) {
		return nil
	}
	var chosen *types.Func
	for _, fn := range candidates {
		if fn.Def == nil || !f.mayTake(fn, e.Args) {
			continue
		}
		if chosen != nil && !slices.EqualFunc(chosen.Type.Func.Params, fn.Type.Func.Params, sameBounds) {
			refuse(e.At, "a call of "+o.Name+", whose overload can't be told,")
		}
		f.reach(fn)
		chosen = fn
	}
	return chosen
}

func sameBounds(a, b *types.Object) bool { return hasBounds(a.Type) == hasBounds(b.Type) }

// mayTake reports whether a function has a parameter for each argument, and a pointer for each pointer.
func (f *function) mayTake(fn *types.Func, args []syntax.Expr) bool {
	return slices.EqualFunc(fn.Type.Func.Params, args, func(param *types.Object, arg syntax.Expr) bool {
		t := f.TypeOf(arg).Value()
		if param.Type.Kind == sig.Pointer {
			return t.Kind == sig.Pointer || !t.IsKnown() || t.IsInteger() && !f.IsLvalue(arg)
		}
		return t.Kind != sig.Pointer || param.Type.Kind == sig.Bool
	})
}

// callHelper returns the call of a function's checked copy.
func (s *steps) callHelper(e *syntax.Call, fn *types.Func) string {
	var args []string
	more := []string{"oclrun_c"}
	for i, arg := range e.Args {
		switch t := fn.Type.Func.Params[i].Type; {
		case t.Kind == sig.Pointer:
			p := s.heldPointer(arg)
			s.noteConversion(t, arg)
			args, more = append(args, p.text), append(more, p.bounds)
		case hasBounds(t):
			args, more = append(args, s.value(arg)), append(more, s.describe(arg, t.Kind))
		case t.Scalar().IsNumber() && slices.ContainsFunc(e.Args[i+1:], s.mayTakeSteps):
			args = append(args, s.hold(arg, s.value(arg)))
		default:
			args = append(args, s.value(arg))
		}
	}
	return fmt.Sprintf("%s(%s)", helperName(fn.Name), strings.Join(append(args, more...), ", "))
}

// mayTakeSteps reports whether an argument may be evaluated before its call, and so before the arguments on its left.
func (s *steps) mayTakeSteps(arg syntax.Expr) bool {
	return s.TypeOf(arg).Value().Kind == sig.Pointer && !s.isSteady(arg)
}

// returned takes apart a call that gives a pointer, if its bounds can be followed.
func (s *steps) returned(e *syntax.Call) (pointer, bool) {
	if fn := s.callee(e); fn != nil && fn.Type.Func.Result.Kind == sig.Pointer {
		text := s.hold(e, s.callHelper(e, fn))
		return pointer{text, s.declare("oclrun_bounds", "oclrun_c->returned"), fn.Type.Func.Result.Elem.Space}, true
	}
	space, converts := map[string]types.Space{"to_global": types.Global, "to_local": types.Local, "to_private": types.Private}[e.Func.Name]
	if !converts || len(e.Args) != 1 || s.ObjectOf(e.Func) != nil {
		return pointer{}, false
	}
	p := s.pointer(e.Args[0])
	return pointer{e.Func.Name + "(" + p.text + ")", p.bounds, space}, true
}
