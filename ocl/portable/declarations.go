package portable

import (
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

func (w *walker) declarator(d *syntax.Declarator) {
	if w.unit.HasVariableLength(d) {
		w.report(w.at(d.Sizes[0].At), "language", "variable length", "OpenCL C has no variable-length arrays; make the length a constant")
	}
	name := d.Ident()
	if name == nil {
		return
	}
	t := w.unit.TypeOf(name)
	if d.Init != nil {
		w.conversion(d.Init, t)
		if o := w.unit.ObjectOf(name); o != nil {
			w.holdOrder(o)
		}
	}
	if d.Name == nil || !t.IsKnown() && t.Err == nil {
		return // an inner declarator has the name, or it is a function's in a block
	}
	o := w.unit.ObjectOf(name)
	switch {
	case t.Func != nil:
		t = t.Func.Result
	case o == nil:
		w.ownNames[name.At] = true
	case o.Kind == types.Typedef:
		return
	case t.Space == types.Local:
		w.local.add(t, name.At)
	}
	if innermost(t).Basic == "half" {
		w.require(w.at(name.At), "the half "+name.Name, needHalf)
	}
}

// innermost returns what an array, or an array of arrays, is made of, and any other type itself.
func innermost(t *types.Type) *types.Type {
	for t.Kind == sig.Array {
		t = t.Elem
	}
	return t
}

// variables returns those that a declaration declares, as far as their types are known.
func (w *walker) variables(decl *syntax.Decl) (all []*types.Object) {
	for _, d := range decl.Declarators {
		name := d.Ident()
		if name == nil {
			continue
		}
		if o := w.unit.ObjectOf(name); o != nil && o.Kind == types.Variable && innermost(o.Type).IsKnown() {
			all = append(all, o)
		}
	}
	return all
}

// isConstant reports whether a variable needs no memory that can be written. A pointer must itself be
// __constant, whatever it points to. A sampler or a block is constant without saying so.
func isConstant(t *types.Type) bool {
	return t.Space == types.Constant || innermost(t).Kind == sig.Sampler || t.Kind == sig.Pointer && t.Elem.Func != nil
}

var needGlobalVariables = feature("program_scope_global_variables")

// sharedVariables checks a declaration at program scope.
func (w *walker) sharedVariables(decl *syntax.Decl) {
	for _, v := range w.variables(decl) {
		switch {
		case isConstant(v.Type):
		case innermost(v.Type).Kind == sig.Pointer:
			w.require(w.at(v.At), "a program-scope pointer with no __constant after its *", needGlobalVariables)
		default:
			w.require(w.at(v.At), "a program-scope variable that isn't __constant", needGlobalVariables)
		}
	}
}

// staticVariables checks a declaration that is static or extern.
func (w *walker) staticVariables(decl *syntax.Decl) {
	if !w.inBody {
		return
	}
	for _, v := range w.variables(decl) {
		switch {
		case w.version < 200:
			w.require(w.at(v.At), "a static or extern variable in a function", need{since: 200})
		case !isConstant(v.Type):
			w.require(w.at(v.At), "a static or extern variable that isn't __constant", needGlobalVariables)
		}
	}
}
