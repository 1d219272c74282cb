package launch

import (
	"reflect"

	"github.com/oclrun/oclrun/internal/binding"
	"github.com/oclrun/oclrun/internal/rt"
)

// A simulation launches a kernel on the same buffers again and again. So a call
// of only buffers and values keeps what it has worked out, and the next one, if
// it has the same buffers and geometry, only takes its values.

// remember keeps c's results, but not the user's objects, which may become garbage.
func (c *call) remember() bool {
	if !c.checked || c.prepares || len(c.after) > 0 || c.inspection != nil {
		return false
	}
	for i := range c.args {
		c.args[i].value, c.args[i].given = nil, nil
	}
	return true
}

// repeats binds args, if they make the call that c remembers.
func (c *call) repeats(args []any) bool {
	var given [3]sizes
	n := 0
	c.bytes = c.bytes[:0]
	for _, v := range args {
		if o, ok := v.(Option); ok {
			if o.kind == after || !o.given || given[o.kind].given {
				return false
			}
			given[o.kind] = o.sizes
			continue
		}
		if n == len(c.args) || !c.repeatsArgument(n, v) {
			return false
		}
		n++
	}
	return n == len(c.args) && given == c.given
}

func (c *call) repeatsArgument(i int, v any) bool {
	a := &c.args[i]
	switch w := v.(type) {
	case nil, binding.Placeholder:
		return false
	case Arg:
		return w.wrap == localMem && w.value == nil && a.wrap == localMem && w.local == a.local
	case rt.Resident:
		m, err := rt.HandleOf(w).Mem()
		a.value = v
		return err == nil && m == a.mem && a.wrap == 0
	}
	a.value = v
	return a.wrap == 0 && c.values[i].Bytes != nil && c.bindValue(i, reflect.TypeOf(v)) == nil
}
