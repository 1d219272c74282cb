package types

import (
	"math/bits"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// intrinsic returns what follows __builtin_ in the name of a checked call, or "" if it is no compiler's intrinsic.
// Compilers fold a call of one where a constant is needed.
func (c *checker) intrinsic(e *syntax.Call) string {
	if name, ok := strings.CutPrefix(e.Func.Name, "__builtin_"); ok && c.ObjectOf(e.Func) == nil {
		return name
	}
	return ""
}

// ignoresValues reports whether an intrinsic may be constant although an argument isn't.
func ignoresValues(intrinsic string) bool {
	switch intrinsic {
	case "choose_expr", "constant_p", "classify_type", "object_size", "offsetof":
		return true
	}
	return false
}

// checkOffsetOf checks a call that OffsetOf takes, whose arguments are no expressions, and reports whether e is one.
func (c *checker) checkOffsetOf(e *syntax.Call) bool {
	if c.intrinsic(e) != "offsetof" || len(e.Args) == 0 {
		return false
	}
	if name, ok := e.Args[0].(*syntax.Ident); ok {
		c.objects[name.At] = c.names[name.Name]
	}
	_, ok := c.OffsetOf(e)
	return ok
}

// OffsetOf returns the value of a call __builtin_offsetof(T, member), where both are plain names. It reports
// false for any other call.
func (c *checker) OffsetOf(e *syntax.Call) (int, bool) {
	if c.intrinsic(e) != "offsetof" || len(e.Args) != 2 {
		return 0, false
	}
	name, _ := e.Args[0].(*syntax.Ident)
	member, _ := e.Args[1].(*syntax.Ident)
	if name == nil || member == nil {
		return 0, false
	}
	o := c.ObjectOf(name)
	if o == nil || o.Kind != Typedef || o.obscure {
		return 0, false
	}
	l, err := sizedLayout(o.Type, e.End)
	if err != nil {
		return 0, false
	}
	for _, f := range l.Fields {
		if f.Name == member.Name {
			return f.Offset, true
		}
	}
	return 0, false
}

// bitCounters are the intrinsics of one unsigned int, or with an l after their names of one unsigned long.
// A negative result is one that C leaves undefined.
var bitCounters = map[string]func(n uint64, width int) int{
	"popcount": func(n uint64, _ int) int { return bits.OnesCount64(n) },
	"parity":   func(n uint64, _ int) int { return bits.OnesCount64(n) & 1 },
	"ffs":      func(n uint64, _ int) int { return bits.Len64(n & -n) },
	"ctz":      func(n uint64, _ int) int { return bits.Len64(n&-n) - 1 },
	"clz": func(n uint64, width int) int {
		if n == 0 {
			return -1
		}
		return width - bits.Len64(n)
	},
}

// calledConstant folds a checked call of an intrinsic.
func (c *checker) calledConstant(e *syntax.Call) (cpp.Value, *syntax.Error) {
	if offset, ok := c.OffsetOf(e); ok {
		return cpp.Value{N: int64(offset), Long: true, Unsigned: true}, nil
	}
	name := c.intrinsic(e)
	counter, long := strings.CutSuffix(name, "l")
	switch count := bitCounters[counter]; {
	case name == "choose_expr" && len(e.Args) == 3:
		cond, err := c.Constant(e.Args[0])
		if err != nil {
			return cond, err
		}
		if cond.N != 0 {
			return c.Constant(e.Args[1])
		}
		return c.Constant(e.Args[2])
	case count != nil && len(e.Args) == 1:
		v, err := c.Constant(e.Args[0])
		n := count(uint64(uint32(v.N)), 32)
		if long {
			n = count(uint64(v.N), 64)
		}
		if err != nil || n >= 0 {
			return cpp.Value{N: int64(n)}, err
		}
	}
	return c.namedConstant(e.Func)
}
