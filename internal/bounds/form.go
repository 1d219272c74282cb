package bounds

import (
	"math"
	"math/bits"

	"github.com/oclrun/oclrun/internal/clc/access"
)

// infinite stands for no bound. An upper bound of -infinite is an ordinary number, and so is a lower one of infinite.
const infinite int64 = 1 << 62

// maxExact bounds the coefficients and the constant of a form.
const maxExact int64 = 1 << 60

// An interval is the integers from lo to hi, both included.
type interval struct{ lo, hi int64 }

var (
	everything  = interval{-infinite, infinite}
	notNegative = interval{0, infinite}
)

func single(n int64) interval { return interval{clamp(n), clamp(n)} }

func (r interval) empty() bool    { return r.lo > r.hi }
func (r interval) isSingle() bool { return r.lo == r.hi && r.finite() }
func (r interval) finite() bool   { return r.lo > -infinite && r.hi < infinite }

func (r interval) within(outer interval) bool { return r.lo >= outer.lo && r.hi <= outer.hi }

func (r interval) meet(o interval) interval { return interval{max(r.lo, o.lo), min(r.hi, o.hi)} }
func (r interval) hull(o interval) interval { return interval{min(r.lo, o.lo), max(r.hi, o.hi)} }

func (r interval) plus(o interval) interval {
	return interval{-addUpper(-r.lo, -o.lo), addUpper(r.hi, o.hi)}
}

func (r interval) scaled(k int64) interval {
	switch {
	case !areSmall(k, r.lo, r.hi):
		return interval{-r.upperTimes(-k), r.upperTimes(k)}
	case k < 0:
		return interval{k * r.hi, k * r.lo}
	}
	return interval{k * r.lo, k * r.hi}
}

// areSmall reports whether three numbers lie within ±2³⁰, as most do. The product of two is then far from infinite.
func areSmall(a, b, c int64) bool {
	const half = 1 << 30
	return uint64((a+half)|(b+half)|(c+half)) < 2*half
}

// upperTimes returns an upper bound of k times any member.
func (r interval) upperTimes(k int64) int64 {
	end := r.hi
	if k < 0 {
		k, end = -k, -r.lo
	}
	if end >= infinite && k != 0 {
		return infinite
	}
	return product(k, end)
}

func (r interval) times(o interval) interval {
	// No finite product of an infinite end is meant, and product saturates for those.
	return single(product(r.lo, o.lo)).hull(single(product(r.lo, o.hi))).hull(single(product(r.hi, o.lo))).hull(single(product(r.hi, o.hi)))
}

func clamp(n int64) int64 { return max(min(n, infinite), -infinite) }

func addUpper(a, b int64) int64 {
	if a >= infinite || b >= infinite {
		return infinite
	}
	return clamp(a + b)
}

// product returns a*b, or an infinity of its sign.
func product(a, b int64) int64 {
	high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
	if high != 0 || low > uint64(infinite) {
		low = uint64(infinite)
	}
	if a^b < 0 {
		return -int64(low)
	}
	return int64(low)
}

// floorDiv divides by a positive number. An infinity stays one.
func floorDiv(a, b int64) int64 {
	if b == 1 || a >= infinite || a <= -infinite {
		return a
	}
	q := a / b
	if a%b < 0 {
		q--
	}
	return q
}

// rangeOf returns a type's values. Those of 64 bits are held as a long's, and may be anything.
func rangeOf(t access.Type) interval {
	switch {
	case t.Bits() == 64:
		return everything
	case t.Signed():
		return interval{-1 << (t.Bits() - 1), 1<<(t.Bits()-1) - 1}
	}
	return interval{0, 1<<t.Bits() - 1}
}

// A term is a multiple of a variable.
type term struct {
	v    int32
	coef int64
}

// A form is a constant plus some terms, which lie in the solver's list in the order of their variables.
type form struct {
	first int32
	count int16
	// normal says that a value's form is the value itself, and not only congruent to it.
	normal   bool
	constant int64
}

func (s *solver) termsOf(f form) []term { return s.terms[f.first : f.first+int32(f.count)] }

// formOf returns the form of one variable.
func (s *solver) formOf(v int32) form {
	s.terms = append(s.terms, term{v, 1})
	return form{first: int32(len(s.terms) - 1), count: 1}
}

func isExact(n int64) bool { return n > -maxExact && n < maxExact }

// combine returns a + k*b. It reports false if a number grows too large.
func (s *solver) combine(a form, k int64, b form) (form, bool) {
	scaled := product(k, b.constant)
	f := form{first: a.first, count: a.count, constant: a.constant + scaled}
	ok := isExact(scaled) && isExact(f.constant)
	if b.count == 0 || k == 0 {
		return f, ok
	}
	if a.count == 0 && k == 1 {
		return form{first: b.first, count: b.count, constant: f.constant}, ok
	}
	f.first = int32(len(s.terms))
	x := s.termsOf(a)
	for _, t := range s.termsOf(b) {
		t.coef = product(k, t.coef)
		for len(x) > 0 && x[0].v < t.v {
			s.terms, x = append(s.terms, x[0]), x[1:]
		}
		ok = ok && isExact(t.coef)
		if len(x) > 0 && x[0].v == t.v {
			t.coef, x = t.coef+x[0].coef, x[1:]
		}
		if t.coef != 0 {
			s.terms = append(s.terms, t)
		}
		ok = ok && isExact(t.coef)
	}
	s.terms = append(s.terms, x...)
	count := len(s.terms) - int(f.first)
	f.count = int16(min(count, math.MaxInt16))
	s.steps += count
	return f, ok && count <= math.MaxInt16
}

// negated returns -f.
func (s *solver) negated(f form) form {
	n, _ := s.combine(form{}, -1, f) // no number grows
	return n
}

// coefficient returns that of a variable in f.
func (s *solver) coefficient(f form, v int32) int64 {
	for _, t := range s.termsOf(f) {
		if t.v == v {
			return t.coef
		}
	}
	return 0
}

func (s *solver) equal(a, b form) bool {
	if a.count != b.count || a.constant != b.constant {
		return false
	}
	for i, t := range s.termsOf(a) {
		if t != s.terms[b.first+int32(i)] {
			return false
		}
	}
	return true
}

// upper returns an upper bound of k*f, for k of 1 or -1, from its variables' ranges alone.
func (s *solver) upper(k int64, f form) int64 {
	sum := k * f.constant
	for _, t := range s.termsOf(f) {
		sum = addUpper(sum, s.vars[t.v].upperTimes(k*t.coef))
	}
	return sum
}

// span returns f's range, from its variables' ranges alone.
func (s *solver) span(f form) interval {
	r := interval{f.constant, f.constant}
	for _, t := range s.termsOf(f) {
		r = r.plus(s.vars[t.v].scaled(t.coef))
	}
	return r
}

// depsOf returns what f's variables depend on.
func (s *solver) depsOf(f form) (d access.Deps) {
	for _, t := range s.termsOf(f) {
		d |= s.vars[t.v].deps
	}
	return d
}
