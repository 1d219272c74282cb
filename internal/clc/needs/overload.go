package needs

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// A fit says how well an argument suits a parameter. From strained on, a compiler prefers each to those before.
type fit uint8

const (
	misfits  fit = iota
	mayFit       // the types aren't known well enough
	strained     // a pointer to another type, which compilers take with a warning
	converts
	promotes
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
			best, exact = append(best, fn), exact || isExact(all[i])
		}
	}
	return best, exact
}

func isExact(each []fit) bool {
	return !slices.ContainsFunc(each, func(f fit) bool { return f != fits })
}

// beats reports whether a compiler certainly prefers the overload whose arguments fit as a do to that of b.
func beats(a, b []fit) bool {
	if isExact(a) {
		return !isExact(b)
	}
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
	case arg.Kind == sig.Image && same && accessOf(arg) == accessOf(param):
		return fits
	case arg.Kind == sig.Image || param.Kind == sig.Image:
		return misfits
	case arg.Kind == sig.Pointer && param.Kind == sig.Pointer:
		return pointerFit(arg.Elem, param.Elem)
	case same:
		return fits
	case arg.Record != nil || param.Record != nil || arg.Kind == sig.SizeT || param.Kind == sig.SizeT:
		return mayFit // each may be another name of an integer type
	case arg.IsNumber() && param.IsNumber():
		return numberFit(arg, param)
	case arg.Kind == sig.Vector && (param.Kind != sig.Vector || arg.Len != param.Len || arg.Elem.Kind != param.Elem.Kind):
		return misfits
	}
	return mayFit
}

func numberFit(arg, param *types.Type) fit {
	switch {
	case types.Identical(types.Promote(arg), param), arg.Basic == "float" && param.Basic == "double":
		return promotes
	case arg.Basic == "half": // compilers differ in what they promote it to
		return mayFit
	}
	return converts
}

// pointerFit takes the types that the two point to.
func pointerFit(arg, param *types.Type) fit {
	switch {
	case arg.Space != param.Space || arg.Const && !param.Const || arg.Volatile && !param.Volatile:
		return mayFit
	case types.Identical(arg, param) && arg.Qualifiers == param.Qualifiers:
		return fits
	case types.Identical(arg, param):
		return promotes // like a promotion, an added const ranks between the two
	case arg.Scalar().IsNumber() && param.Scalar().IsNumber() && arg.Kind != sig.SizeT && param.Kind != sig.SizeT:
		return strained
	}
	return mayFit
}
