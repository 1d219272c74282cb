package portable

import (
	"cmp"
	"maps"
	"slices"

	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// A function is a definition, as a node of the call graph.
type function struct {
	*syntax.External
	calls []call // those that the search for cycles hasn't followed yet

	entered, left bool // by that search
}

type call struct {
	callee *function
	at     int
}

// functionsOf returns the definitions of each function that a source declares, in the source's order.
func functionsOf(unit *clc.Unit) map[string][]*function {
	all := map[string][]*function{}
	for _, e := range unit.Externals {
		if !e.Body.Empty() {
			name := unit.File.Text(unit.File.FunctionName(e.External))
			all[name] = append(all[name], &function{External: e.External})
		}
		for _, d := range e.Declared {
			if _, known := all[d.Name]; !known && d.Type.Func != nil {
				all[d.Name] = nil
			}
		}
	}
	return all
}

// definedBy returns the function that a declaration defines, or nil.
func (c *checker) definedBy(e *types.External) *function {
	if e.Body.Empty() {
		return nil
	}
	return find(c.functions[c.text(c.unit.File.FunctionName(e.External))], e.External)
}

func find(definitions []*function, e *syntax.External) *function {
	i, found := slices.BinarySearchFunc(definitions, e.Start, func(f *function, start int) int { return cmp.Compare(f.Start, start) })
	if !found {
		return nil
	}
	return definitions[i]
}

// addCall adds the call whose name is at a token to the graph, if it is clear which definition it means.
func (w *walker) addCall(at int, definitions []*function) {
	if w.function == nil || at < w.function.Body.Start {
		return
	}
	var callee *function
	if o := w.unit.Lookup(w.text(at)); len(definitions) == 1 && o != nil && !o.Ambiguous() {
		callee = definitions[0] // even if the call or the definition isn't understood
	} else if e := w.calls[at]; e != nil {
		if fn := w.unit.Callee(e); fn != nil && fn.Def != nil {
			callee = find(definitions, fn.Def)
		}
	}
	if callee != nil {
		w.function.calls = append(w.function.calls, call{callee, at})
	}
}

// recursion reports each call that closes a cycle.
func (c *checker) recursion() {
	for _, name := range slices.Sorted(maps.Keys(c.functions)) {
		for _, f := range c.functions[name] {
			c.cyclesFrom(f)
		}
	}
}

// cyclesFrom searches depth first. It keeps its own stack, since a chain of calls may be as long as the source.
func (c *checker) cyclesFrom(root *function) {
	root.entered = true
	for path := []*function{root}; len(path) > 0; {
		caller := path[len(path)-1]
		if len(caller.calls) == 0 {
			caller.left = true
			path = path[:len(path)-1]
			continue
		}
		next := caller.calls[0]
		caller.calls = caller.calls[1:]
		switch {
		case !next.callee.entered:
			next.callee.entered = true
			path = append(path, next.callee)
		case !next.callee.left:
			name := c.text(next.at)
			c.report(c.at(next.at), "language", "recursion "+name, "%s is recursive, which OpenCL C doesn't support; use a loop", name)
		}
	}
}
