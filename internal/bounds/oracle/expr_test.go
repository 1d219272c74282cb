package oracle

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
)

// A ctype is one of OpenCL C's integer types. A value is held in an int64, a ulong as its bits.
type ctype struct {
	name   string
	bits   int
	signed bool
}

var (
	tChar, tUchar   = ctype{"char", 8, true}, ctype{"uchar", 8, false}
	tShort, tUshort = ctype{"short", 16, true}, ctype{"ushort", 16, false}
	tInt, tUint     = ctype{"int", 32, true}, ctype{"uint", 32, false}
	tLong, tUlong   = ctype{"long", 64, true}, ctype{"ulong", 64, false}

	allTypes = []ctype{tChar, tUchar, tShort, tUshort, tInt, tUint, tLong, tUlong}
)

func (t ctype) convert(v int64) int64 {
	switch t {
	case tChar:
		return int64(int8(v))
	case tUchar:
		return int64(uint8(v))
	case tShort:
		return int64(int16(v))
	case tUshort:
		return int64(uint16(v))
	case tInt:
		return int64(int32(v))
	case tUint:
		return int64(uint32(v))
	}
	return v
}

func (t ctype) compare(a, b int64) int {
	if t.signed {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(uint64(a), uint64(b))
}

func (t ctype) promoted() ctype {
	if t.bits < 32 {
		return tInt
	}
	return t
}

// common applies C's usual arithmetic conversions.
func common(a, b ctype) ctype {
	a, b = a.promoted(), b.promoted()
	if a.bits > b.bits || a.bits == b.bits && !a.signed {
		return a
	}
	return b
}

// An expr is an integer expression.
type expr struct {
	text string
	t    ctype
	eval func(*machine) int64
}

func literal(n int) expr {
	text := fmt.Sprint(n)
	if n < 0 {
		text = "(" + text + ")"
	}
	return expr{text, tInt, func(*machine) int64 { return int64(n) }}
}

func unsignedLiteral(n uint32) expr {
	return expr{fmt.Sprint(n, "u"), tUint, func(*machine) int64 { return int64(n) }}
}

func workItem(function string, d int) expr {
	return expr{fmt.Sprintf("%s(%d)", function, d), tUlong, func(m *machine) int64 { return int64(m.ask(function, d)) }}
}

// as converts e implicitly.
func (e expr) as(t ctype) expr {
	if e.t == t {
		return e
	}
	return expr{e.text, t, func(m *machine) int64 {
		v := e.eval(m)
		if t.convert(v) != v {
			for d := range 3 {
				if v == int64(m.item[d]) || v == int64(m.ask("get_group_id", d)) || v == int64(m.ask("get_local_id", d)) {
					m.truncations[truncation{m.item, v, t.name}] = true
				}
			}
		}
		return t.convert(v)
	}}
}

func cast(t ctype, e expr) expr {
	e = e.as(t)
	e.text = fmt.Sprintf("(%s)%s", t.name, e.text)
	return e
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// comparisons gives the results of compare for which each operator holds.
var comparisons = map[string][]int{"<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}, "==": {0}, "!=": {-1, 1}}

func binary(a expr, op string, b expr) expr {
	text, t := fmt.Sprintf("(%s %s %s)", a.text, op, b.text), common(a.t, b.t)
	switch op {
	case "&&":
		return expr{text, tInt, func(m *machine) int64 { return truth(m.holds(a) && m.holds(b)) }}
	case "||":
		return expr{text, tInt, func(m *machine) int64 { return truth(m.holds(a) || m.holds(b)) }}
	case "<<", ">>":
		t = a.t.promoted()
	default:
		a, b = a.as(t), b.as(t)
	}
	if orders, ok := comparisons[op]; ok {
		return expr{text, tInt, func(m *machine) int64 { return truth(slices.Contains(orders, t.compare(a.eval(m), b.eval(m)))) }}
	}
	return expr{text, t, func(m *machine) int64 { return t.convert(m.operate(t, a.eval(m), op, b.eval(m))) }}
}

func (m *machine) operate(t ctype, a int64, op string, b int64) int64 {
	count := uint64(b) % uint64(t.bits)
	switch op {
	case "+":
		return m.noteOverflow(t, a+b, a, b, (*big.Int).Add)
	case "-":
		return m.noteOverflow(t, a-b, a, b, (*big.Int).Sub)
	case "*":
		if t == tUint && t.convert(a*b) != a*b {
			m.wrapped[m.item] = true
		}
		return m.noteOverflow(t, a*b, a, b, (*big.Int).Mul)
	case "&":
		return a & b
	case "|":
		return a | b
	case "^":
		return a ^ b
	case "<<":
		return a << count
	case ">>":
		if t.signed {
			return a >> count
		}
		return int64(uint64(a) >> count)
	}
	if b == 0 || b == -1 && (t == tInt && a == math.MinInt32 || t == tLong && a == math.MinInt64) {
		panic(stop{})
	}
	switch {
	case op == "/" && t.signed:
		return a / b
	case op == "/":
		return int64(uint64(a) / uint64(b))
	case t.signed:
		return a % b
	}
	return int64(uint64(a) % uint64(b))
}

func (m *machine) noteOverflow(t ctype, result, a, b int64, exact func(z, x, y *big.Int) *big.Int) int64 {
	isLarge := tInt.convert(a) != a || tInt.convert(b) != b
	if t.signed && (t.convert(result) != result || isLarge && !exact(new(big.Int), big.NewInt(a), big.NewInt(b)).IsInt64()) {
		m.overflow()
	}
	return result
}

func unary(op string, a expr) expr {
	e := binary(literal(0), "-", a)
	switch op {
	case "!":
		e = binary(a, "==", literal(0))
	case "~":
		e = binary(a, "^", literal(-1))
	}
	e.text = "(" + op + a.text + ")"
	return e
}

func conditional(cond, a, b expr) expr {
	t := common(a.t, b.t)
	a, b = a.as(t), b.as(t)
	return expr{fmt.Sprintf("(%s ? %s : %s)", cond.text, a.text, b.text), t, func(m *machine) int64 {
		if m.holds(cond) {
			return a.eval(m)
		}
		return b.eval(m)
	}}
}

// builtin calls a function whose arguments all have the type t.
func builtin(name string, t ctype, args ...expr) expr {
	text := ""
	for i, a := range args {
		if a.t != t {
			args[i] = cast(t, a)
		}
		text += ", " + args[i].text
	}
	result := t
	if name == "abs" || name == "abs_diff" {
		result = allTypes[slices.Index(allTypes, t)|1]
	}
	return expr{name + "(" + text[2:] + ")", result, func(m *machine) int64 {
		var v [3]int64
		for i, a := range args {
			v[i] = a.eval(m)
		}
		return result.convert(m.callBuiltin(name, t, v[0], v[1], v[2]))
	}}
}

func (m *machine) callBuiltin(name string, t ctype, a, b, c int64) int64 {
	least, most := a, b
	if t.compare(a, b) > 0 {
		least, most = b, a
	}
	switch name {
	case "min":
		return least
	case "max":
		return most
	case "abs", "abs_diff":
		return most - least
	case "clamp":
		if t.compare(b, c) > 0 {
			panic(stop{})
		}
		return m.callBuiltin("min", t, most, c, 0)
	case "select":
		if c != 0 {
			return b
		}
		return a
	}
	// mul24 and mad24
	if t.signed && (least < -1<<23 || most >= 1<<23) || most >= 1<<24 {
		panic(stop{})
	}
	return m.operate(t, t.convert(m.operate(t, a, "*", b)), "+", c)
}

// An array is an argument, or a variable of the kernel's.
type array struct {
	name, space string
	elem        ctype
	param       int   // -1 for a variable,
	length      int64 // which has this many elements
}

func (a *array) elemSize() int64 { return int64(a.elem.bits / 8) }

// A pointer is an expression that leads into an array.
type pointer struct {
	text, space string
	elem        ctype
	lanes       int // more than 1 if it points to vectors
	eval        func(*machine) address
}

func (a *array) pointer() pointer {
	return pointer{a.name, a.space, a.elem, 1, func(*machine) address { return address{a, 0} }}
}

func (p pointer) elemSize() int64 { return int64(p.lanes * p.elem.bits / 8) }

func (p pointer) elemName() string {
	if p.lanes > 1 {
		return fmt.Sprint(p.elem.name, p.lanes)
	}
	return p.elem.name
}

func (p pointer) typeName() string { return p.space + " " + p.elemName() + "*" }

// moved returns p plus or minus a number of elements.
func (p pointer) moved(op string, by expr) pointer {
	q, step := p, p.elemSize()
	if op == "-" {
		step = -step
	}
	q.text = fmt.Sprintf("(%s %s %s)", p.text, op, by.text)
	q.eval = func(m *machine) address {
		at := p.eval(m)
		at.offset += by.eval(m) * step
		return at
	}
	return q
}

func (p pointer) castTo(elem ctype, lanes int) pointer {
	p.elem, p.lanes = elem, lanes
	p.text = fmt.Sprintf("((%s)%s)", p.typeName(), p.text)
	return p
}
