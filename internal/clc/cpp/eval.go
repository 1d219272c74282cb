package cpp

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Value is a C integer of 32 or 64 bits. N holds an unsigned long's bits.
type Value struct {
	N        int64
	Long     bool
	Unsigned bool
}

// Convert returns v cast to an integer type of size bytes, and then promoted.
func (v Value) Convert(size int, unsigned bool) Value {
	shift := 64 - 8*size
	n := v.N << shift >> shift
	if unsigned {
		n = int64(uint64(v.N) << shift >> shift)
	}
	return Value{n, size == 8, unsigned && size >= 4}
}

// with returns n in v's type.
func (v Value) with(n int64) Value {
	if v.Long {
		return Value{n, true, v.Unsigned}
	}
	return Value{N: n}.Convert(4, v.Unsigned)
}

// common applies C's usual arithmetic conversions.
func common(a, b Value) (Value, Value) {
	t := Value{Long: a.Long || b.Long}
	t.Unsigned = a.Unsigned && a.Long == t.Long || b.Unsigned && b.Long == t.Long
	return t.with(a.N), t.with(b.N)
}

// Apply returns a op b, for a binary operator outside #if. It reports false for a division by zero.
func Apply(op string, a, b Value) (Value, bool) {
	var e evaluator
	v := e.apply(op, a, b)
	return v, e.err == nil
}

// Literal returns the value of an integer or a character outside #if, and false for any other token.
func Literal(t Token) (Value, bool) { return new(evaluator).literal(t) }

// An evaluator computes an integer constant expression from tokens.
type evaluator struct {
	Tokens []Token
	// Next is the index of the next token; after an error, of the one at fault or just past it.
	Next int

	wide  bool // every integer has 64 bits, as in #if
	dead  int  // inside an operand that isn't evaluated
	depth int
	err   error
}

// Eval returns the value of all the tokens.
func (e *evaluator) Eval() (Value, error) {
	v := e.comma()
	if e.err == nil && e.Next < len(e.Tokens) {
		e.unexpected()
	}
	return v, e.err
}

func (e *evaluator) peek() string {
	if e.err != nil || e.Next == len(e.Tokens) {
		return ""
	}
	return e.Tokens[e.Next].Text
}

func (e *evaluator) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

func (e *evaluator) unexpected() {
	if e.Next == len(e.Tokens) {
		e.fail(errors.New("the expression is incomplete"))
	} else {
		e.fail(fmt.Errorf("unexpected %q in a constant expression", e.Tokens[e.Next].Text))
	}
}

func (e *evaluator) expect(text string) {
	if e.peek() != text {
		e.unexpected()
		return
	}
	e.Next++
}

// enter goes one level deeper. The caller decrements e.depth.
func (e *evaluator) enter() bool {
	if e.depth++; e.depth > 2*maxNesting { // a parenthesis enters both conditional and unary
		e.fail(fmt.Errorf("%w: an expression nested more than %d deep", ErrLimit, maxNesting))
	}
	return e.err == nil
}

func (e *evaluator) comma() Value {
	v := e.conditional()
	for e.peek() == "," {
		e.Next++
		v = e.conditional()
	}
	return v
}

func (e *evaluator) conditional() Value {
	defer func() { e.depth-- }()
	if !e.enter() {
		return Value{}
	}
	cond := e.binary(1)
	if e.peek() != "?" {
		return cond
	}
	e.Next++
	a := e.unless(cond.N == 0, e.comma)
	e.expect(":")
	a, b := common(a, e.unless(cond.N != 0, e.conditional))
	if cond.N != 0 {
		return a
	}
	return b
}

// unless parses an operand in which, if it is dead, a division by zero is no error.
func (e *evaluator) unless(dead bool, parse func() Value) Value {
	if dead {
		e.dead++
		defer func() { e.dead-- }()
	}
	return parse()
}

// Precedence returns how tightly a binary operator binds, from 1 for || to 10 for *, or 0 for another token.
func Precedence(op string) int {
	switch op {
	case "||":
		return 1
	case "&&":
		return 2
	case "|":
		return 3
	case "^":
		return 4
	case "&":
		return 5
	case "==", "!=":
		return 6
	case "<", ">", "<=", ">=":
		return 7
	case "<<", ">>":
		return 8
	case "+", "-":
		return 9
	case "*", "/", "%":
		return 10
	}
	return 0
}

func (e *evaluator) binary(lowest int) Value {
	a := e.unary()
	for {
		op := e.peek()
		prec := Precedence(op)
		if prec < lowest {
			return a
		}
		e.Next++
		dead := op == "&&" && a.N == 0 || op == "||" && a.N != 0
		a = e.apply(op, a, e.unless(dead, func() Value { return e.binary(prec + 1) }))
	}
}

func (e *evaluator) truth(b bool) Value {
	if b {
		return Value{N: 1, Long: e.wide}
	}
	return Value{Long: e.wide}
}

func (e *evaluator) apply(op string, a, b Value) Value {
	if op == "<<" || op == ">>" {
		return e.shift(op, a, uint64(b.N))
	}
	a, b = common(a, b)
	less := a.N < b.N
	if a.Unsigned {
		less = uint64(a.N) < uint64(b.N)
	}
	switch op {
	case "||":
		return e.truth(a.N != 0 || b.N != 0)
	case "&&":
		return e.truth(a.N != 0 && b.N != 0)
	case "==":
		return e.truth(a.N == b.N)
	case "!=":
		return e.truth(a.N != b.N)
	case "<":
		return e.truth(less)
	case ">=":
		return e.truth(!less)
	case "<=":
		return e.truth(less || a.N == b.N)
	case ">":
		return e.truth(!less && a.N != b.N)
	case "|":
		return a.with(a.N | b.N)
	case "^":
		return a.with(a.N ^ b.N)
	case "&":
		return a.with(a.N & b.N)
	case "+":
		return a.with(a.N + b.N)
	case "-":
		return a.with(a.N - b.N)
	case "*":
		return a.with(a.N * b.N)
	}
	if b.N == 0 {
		if e.dead == 0 {
			e.fail(errors.New("division by zero"))
		}
		return a
	}
	quotient := a.N / b.N
	if a.Unsigned {
		quotient = int64(uint64(a.N) / uint64(b.N))
	}
	if op == "/" {
		return a.with(quotient)
	}
	return a.with(a.N - quotient*b.N)
}

func (e *evaluator) shift(op string, a Value, count uint64) Value {
	switch { // outside #if, OpenCL C takes the count modulo the width
	case !a.Long:
		count %= 32
	case !e.wide:
		count %= 64
	}
	switch {
	case op == "<<":
		return a.with(a.N << count)
	case a.Unsigned:
		return a.with(int64(uint64(a.N) >> count))
	}
	return a.with(a.N >> count)
}

// unary evaluates one operand with its prefix operators. Eval reports any error in it.
func (e *evaluator) unary() Value {
	defer func() { e.depth-- }()
	if e.Next == len(e.Tokens) {
		e.unexpected()
	}
	if !e.enter() {
		return Value{}
	}
	t := e.Tokens[e.Next]
	e.Next++
	if v, ok := e.literal(t); ok {
		return v
	}
	switch t.Text {
	case "(":
		v := e.comma()
		e.expect(")")
		return v
	case "+":
		return e.unary()
	case "-":
		v := e.unary()
		return v.with(-v.N)
	case "~":
		v := e.unary()
		return v.with(^v.N)
	case "!":
		return e.truth(e.unary().N == 0)
	}
	e.Next--
	e.unexpected()
	return Value{}
}

func (e *evaluator) literal(t Token) (Value, bool) {
	switch t.Kind {
	case Number:
		return parseInteger(t.Text, e.wide)
	case Char:
		s := Unquote(t.Text)
		return e.character(s, t.Text[0] == 'L'), s != ""
	}
	return Value{}, false
}

func (e *evaluator) character(s string, wide bool) Value {
	var n int32
	for _, c := range []byte(s) {
		n = n<<8 | int32(c)
	}
	if len(s) == 1 && !wide {
		n = int32(int8(n))
	}
	return Value{N: int64(n), Long: e.wide}
}

func parseInteger(text string, wide bool) (Value, bool) {
	digits := strings.TrimRight(text, "uUlL")
	suffix := strings.ToLower(text[len(digits):])
	u, err := strconv.ParseUint(digits, 0, 64)
	if err != nil || len(suffix) > 3 || strings.ContainsAny(digits, "_oO") {
		return Value{}, false
	}
	v := Value{N: int64(u), Long: wide || strings.Contains(suffix, "l"), Unsigned: strings.Contains(suffix, "u")}
	switch {
	case u > math.MaxInt64:
		v.Long, v.Unsigned = true, true
	case v.Long || u <= math.MaxInt32:
	case u <= math.MaxUint32 && (v.Unsigned || digits[0] == '0'):
		v.Unsigned = true
	default:
		v.Long = true
	}
	return v, true
}

// Unquote returns the bytes of a string or character literal.
func Unquote(literal string) string {
	s := strings.TrimPrefix(literal, "L")
	s = s[1 : len(s)-1]
	out := make([]byte, 0, len(s))
	for s != "" {
		c := s[0]
		if s = s[1:]; c == '\\' && s != "" {
			c, s = unescape(s)
		}
		out = append(out, c)
	}
	return string(out)
}

// unescape reads what follows a backslash.
func unescape(s string) (c byte, rest string) {
	if i := strings.IndexByte("abefnrtv", s[0]); i >= 0 {
		return "\a\b\x1b\f\n\r\t\v"[i], s[1:]
	}
	digits, base, most := s, 8, 3
	if s[0] == 'x' {
		digits, base, most = s[1:], 16, len(s)
	}
	n := 0
	for ; n < min(len(digits), most); n++ {
		d, err := strconv.ParseUint(digits[n:n+1], base, 8)
		if err != nil {
			break
		}
		c = c*byte(base) + byte(d)
	}
	if n == 0 {
		return s[0], s[1:]
	}
	return c, digits[n:]
}
