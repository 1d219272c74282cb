package portable

import (
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// call checks the arguments of one of the source's functions, and notes what the rules about words need.
func (w *walker) call(e *syntax.Call) {
	w.calls[e.Func.At] = e
	if callee := w.unit.Callee(e); callee != nil {
		params := callee.Type.Func.Params
		for i := range min(len(params), len(e.Args)) {
			w.conversion(e.Args[i], params[i].Type)
		}
	}
	if e.Func.Name == "atomic_work_item_fence" && len(e.Args) == 3 {
		w.allowOrders(e.Args[1])
	}
}

// builtinCall checks a call of a function that the source doesn't declare. Some need more for certain arguments,
// which are missing if the parser didn't understand the statement.
func (w *walker) builtinCall(at int, b builtin) {
	name := w.text(at)
	for _, n := range b.called {
		w.require(w.at(at), name, n)
	}
	var args []syntax.Expr
	first := types.Unknown
	if call := w.calls[at]; call != nil && len(call.Args) > 0 {
		args, first = call.Args, w.unit.TypeOf(call.Args[0])
	}
	switch {
	case strings.HasPrefix(name, "atom_"):
		w.extensionAtomic(at, pointee(first))
	case len(b.called) == 0:
	case strings.HasPrefix(name, "atomic_") && isLong(pointee(first)):
		w.report(w.at(at), "atomics", name, "%s takes no %s; the atom_ functions do, under #ifdef cl_khr_int64_base_atomics", name, pointee(first).Basic)
	case strings.HasSuffix(name, "_explicit") && w.version >= 200 && len(args) == argumentsBeforeScope(name):
		w.require(w.at(at), name+" without a scope", needDeviceScope)
	case strings.HasPrefix(name, "read_image") && len(args) == 2:
		w.require(w.at(at), "reading an image without a sampler", need{since: 120})
	case strings.HasPrefix(name, "write_image") && first.Basic == "image3d_t":
		w.require(w.at(at), "writing to a 3D image", extension("cl_khr_3d_image_writes"))
	}
}

// extensionAtomic checks an atom_ function, whose extension depends on what it works on.
func (w *walker) extensionAtomic(at int, object *types.Type) {
	name := w.text(at)
	match := oldAtomic.FindStringSubmatch(name)
	if match == nil {
		return
	}
	set := "extended"
	if match[1] != "" {
		set = "base"
	}
	kind := "global_int32"
	switch {
	case isLong(object):
		name, kind = name+" on a "+object.Basic, "int64"
	case object.Space == types.Local:
		kind = "local_int32"
	}
	w.require(w.at(at), name, need{rule: "atomics", macro: "cl_khr_" + kind + "_" + set + "_atomics"})
}

// argumentsBeforeScope returns how many an _explicit atomic function takes if its scope is left to be the device.
func argumentsBeforeScope(name string) int {
	switch {
	case strings.HasPrefix(name, "atomic_compare_exchange"):
		return 5
	case strings.HasPrefix(name, "atomic_load"), strings.HasPrefix(name, "atomic_flag"):
		return 2
	}
	return 3
}

func pointee(t *types.Type) *types.Type {
	if t.Kind == sig.Pointer || t.Kind == sig.Array {
		return t.Elem
	}
	return types.Unknown
}

func isLong(t *types.Type) bool { return t.Basic == "long" || t.Basic == "ulong" }
