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
		w.callOneOf(w.fromLibrary(name, ""), w.arguments(e.Args))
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
	w.callOneOf(callees, w.arguments(e.Args))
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
		switch {
		case fn.Def != nil:
			all = append(all, w.defined(fn))
		case w.linked[name] != nil:
			all = append(all, w.fromLibrary(name, spell(fn))...)
		default:
			all = append(all, declared(fn))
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
			found = append(found, &summary{Needs: o.Needs, calls: o.Calls, tokens: maxInlinedTokens})
		}
	}
	if found == nil {
		return []*summary{{}}
	}
	return found
}

// callOneOf adds what a call needs that goes to one of some functions.
func (w *walker) callOneOf(callees []*summary, args []sig.Argument) {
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
		w.passCalls(callee.calls, args)
		private, tokens, asksID = either(private, callee.Private), max(tokens, callee.tokens), asksID && callee.asksID
	}
	w.addPrivate(private)
	w.tokens, w.asksID = sum(w.tokens, tokens), w.asksID || asksID
}
