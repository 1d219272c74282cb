package portable

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// Every device can acquire and release in a fence, but elsewhere those memory orders are optional. One that
// initializes a variable is judged where the variable is used.

// allowOrders marks the names that may give e its value as needing no optional order. It returns the name of
// such an order among their values, or "".
func (w *walker) allowOrders(e syntax.Expr) (order string) {
	switch e := syntax.Unparen(e).(type) {
	case *syntax.Ident:
		w.allowedOrders[e.At] = true
		if o := w.unit.ObjectOf(e); o != nil && o.Kind != types.BuiltinConstant {
			return w.heldOrders[o]
		}
		if slices.Contains(w.lookUp(e.Name).mentioned, needAcquireRelease) {
			return e.Name
		}
	case *syntax.Conditional:
		return max(w.allowOrders(e.Then), w.allowOrders(e.Else))
	}
	return ""
}

// holdOrder notes the optional order, if any, that a variable is initialized with.
func (w *walker) holdOrder(variable *types.Object) {
	if order := w.allowOrders(variable.Init); order != "" {
		if w.heldOrders == nil {
			w.heldOrders = map[*types.Object]string{}
		}
		w.heldOrders[variable] = order
	}
}

// heldOrder checks a name, which may be that of a variable with an optional order.
func (w *walker) heldOrder(at int) {
	o := w.unit.ObjectAt(at)
	if order := w.heldOrders[o]; order != "" && at != o.At && !w.allowedOrders[at] {
		w.require(w.at(at), order, needAcquireRelease)
	}
}
