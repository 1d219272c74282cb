package needs

import (
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// call reads a call, after its arguments.
func (w *walker) call(e *syntax.Call) {
	name, o := e.Func.Name, w.unit.ObjectOf(e.Func)
	switch {
	case o == nil && w.linked[name] == nil:
		w.builtin(e)
		return
	case o == nil:
		w.callOneOf(w.fromLibrary(name, ""), e.Args)
		return
	case o.Kind != types.Function || len(o.Overloads) == 0: // a block, or something that isn't understood
		w.Complete = false
		return
	}
	w.countCopy(w.unit.TypeOf(e), e)
	candidates, exact := w.resolve(o, e.Args)
	callees := w.summaries(name, candidates)
	if isImageFunction(name) || enqueues(name) { // the compiler's own function of that name may be the one
		switch {
		case !exact && len(candidates) > 0:
			w.branches++
			defer func() { w.branches-- }()
			w.builtin(e)
		case !exact || candidates[0].Def == nil && w.linked[name] == nil:
			w.builtin(e)
			return
		}
	}
	if o.IsObscure() { // an attribute may put other code in its place, so its images stay unfollowed
		w.Complete = false
		w.callOneOf(callees, nil)
		return
	}
	w.callOneOf(callees, e.Args)
}

func (w *walker) builtin(e *syntax.Call) {
	name := e.Func.Name
	w.Queue = w.Queue || enqueues(name)
	w.asksID = w.asksID || asksID(name)
	if isImageFunction(name) && len(e.Args) > 0 {
		w.imageFunction(name, e.Args)
	}
}

func enqueues(name string) bool {
	return name == "enqueue_kernel" || name == "enqueue_marker" || name == "get_default_queue"
}

func asksID(name string) bool {
	return name == "get_global_id" || name == "get_local_id" || name == "get_group_id" || strings.HasSuffix(name, "barrier")
}

// summaries returns those of some functions of a name, wherever they are defined.
func (w *walker) summaries(name string, funcs []*types.Func) (all []*summary) {
	for _, fn := range funcs {
		if fn.Def != nil {
			all = append(all, w.defined(fn))
		} else {
			all = append(all, w.fromLibrary(name, spell(fn))...)
		}
	}
	return all
}

// fromLibrary returns the libraries' overloads whose parameters are spelled so, or else all that have the name.
func (w *walker) fromLibrary(name, params string) (found []*summary) {
	overloads := w.linked[name]
	spelledSo := slices.ContainsFunc(overloads, func(o sig.Overload) bool { return o.Params == params })
	for _, o := range overloads {
		if o.Params == params || !spelledSo {
			found = append(found, &summary{Needs: o.Needs, tokens: maxInlinedTokens})
		}
	}
	if found == nil {
		return []*summary{{}}
	}
	return found
}

// callOneOf adds what a call needs that goes to one of some functions.
func (w *walker) callOneOf(callees []*summary, args []syntax.Expr) {
	if len(callees) == 0 {
		w.Complete = false
		return
	}
	if len(callees) > 1 {
		w.branches++
		defer func() { w.branches-- }()
	}
	private, tokens, asksID := callees[0].Private, 0, true
	for _, callee := range callees {
		w.Complete, w.Queue = w.Complete && callee.Complete, w.Queue || callee.Queue
		w.passImages(&callee.Needs, args)
		private, tokens, asksID = either(private, callee.Private), max(tokens, callee.tokens), asksID && callee.asksID
	}
	w.addPrivate(private)
	w.tokens, w.asksID = sum(w.tokens, tokens), w.asksID || asksID
}

// A fit says how well an argument suits a parameter.
type fit uint8

const (
	misfits  fit = iota
	mayFit       // the types aren't known well enough
	converts     // it fits after a conversion
	fits
)

// resolve returns the overloads that a call may go to, and whether those take its arguments as they are.
func (w *walker) resolve(o *types.Object, args []syntax.Expr) (candidates []*types.Func, exact bool) {
	var all [][]fit
	for _, fn := range o.Overloads {
		params := fn.Type.Func.Params
		if len(params) != len(args) {
			continue
		}
		each := make([]fit, len(args))
		for i, arg := range args {
			each[i] = fitOf(w.unit.TypeOf(arg).Value(), params[i].Type)
		}
		if !slices.Contains(each, misfits) {
			candidates, all = append(candidates, fn), append(all, each)
		}
	}
	best := candidates[:0]
	for i, fn := range candidates {
		if !slices.ContainsFunc(all, func(other []fit) bool { return beats(other, all[i]) }) {
			best = append(best, fn)
			exact = exact || !slices.ContainsFunc(all[i], func(f fit) bool { return f != fits })
		}
	}
	return best, exact
}

// beats reports whether a compiler certainly prefers the overload whose arguments fit as a do to that of b.
func beats(a, b []fit) bool {
	for i := range a {
		if a[i] == mayFit || b[i] == mayFit || a[i] < b[i] {
			return false
		}
	}
	return !slices.Equal(a, b)
}

func fitOf(arg, param *types.Type) fit {
	same := types.Identical(arg, param)
	switch {
	case !arg.IsKnown() || !param.IsKnown():
		return mayFit
	case arg.Kind == sig.Image || param.Kind == sig.Image:
		if same && accessOf(arg) == accessOf(param) {
			return fits
		}
		return misfits
	case same && (arg.Kind != sig.Pointer || arg.Elem.Qualifiers == param.Elem.Qualifiers):
		return fits
	case arg.Record != nil || param.Record != nil || arg.Kind == sig.SizeT || param.Kind == sig.SizeT:
		return mayFit // each may be another name of an integer type
	case arg.IsNumber() && param.IsNumber():
		return converts
	case arg.Kind == sig.Vector && (param.Kind != sig.Vector || arg.Len != param.Len):
		return misfits
	case arg.Kind == sig.Vector && arg.Elem.Kind != param.Elem.Kind:
		return misfits
	}
	return mayFit
}
