package symbolic

import (
	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/ir"
)

// maxCountedStep keeps the arithmetic on a type's limits, below, clear of overflow.
const maxCountedStep = 1 << 20

// A countedLoop moves a variable by a constant step, until it reaches or passes an end that stays the same.
type countedLoop struct {
	first, end access.Ref
	step       int64
	inclusive  bool // there is a round for the end itself
}

// countRounds returns how many rounds a loop that has just been tried completes before its test ends it, or 0
// if no expression tells. start has the variables as the trial began, and before as the loop did.
func (x *run) countRounds(in *ir.Instr, t *target, start, before []value, progressions []progression) access.Ref {
	if in.Op != ir.Loop || t.test == 0 || len(t.breaks) != 1 { // the test is the one way out
		return 0
	}
	n := x.nodes[t.test]
	inclusive := n.Op == access.Not
	if inclusive {
		n = x.nodes[n.A]
		n.A, n.B = n.B, n.A
	}
	if n.Op != access.Less {
		return 0
	}
	for _, p := range progressions {
		step, constant := x.valueOf(p.step)
		moving, end := n.A, n.B
		if step < 0 {
			moving, end = end, moving
		}
		switch {
		case !constant || step == 0 || step < -maxCountedStep || step > maxCountedStep:
		case start[p.slot].kind != integer || before[p.slot].kind != integer || x.changesInLoop(end):
		default:
			if first := x.inFirstRound(moving, start[p.slot].node, before[p.slot].node); first != 0 {
				return x.roundsOf(countedLoop{first, end, step, inclusive})
			}
		}
	}
	return 0
}

// changesInLoop reports whether r may differ between the rounds of the innermost loop.
func (x *run) changesInLoop(r access.Ref) bool { return x.deps[r]&access.CounterDep(x.loops-1) != 0 }

// inFirstRound returns r with a variable's first value in its place. It returns 0 unless r moves in step with
// the variable, as i + 4 does.
func (x *run) inFirstRound(r, variable, first access.Ref) access.Ref {
	n := x.nodes[r]
	switch {
	case r == variable:
		return first
	case n.Type.Bits() != x.typeOf(variable).Bits():
	case n.Op == access.Convert:
		if a := x.inFirstRound(n.A, variable, first); a != 0 {
			return x.convert(a, n.Type)
		}
	case (n.Op == access.Add || n.Op == access.Sub) && !x.changesInLoop(n.B):
		if a := x.inFirstRound(n.A, variable, first); a != 0 {
			return x.apply(n.Op, a, n.B)
		}
	}
	return 0
}

// roundsOf returns the number of a loop's rounds, as a Ulong.
func (x *run) roundsOf(l countedLoop) access.Ref {
	low, high, stride := l.first, l.end, l.step
	if l.step < 0 {
		low, high, stride = high, low, -stride
	}
	number := func(n int64) access.Ref { return x.constant(access.Ulong, n) }
	distance := x.apply(access.Sub, x.convert(high, access.Ulong), x.convert(low, access.Ulong))
	if stride == 1 && !l.inclusive {
		return x.choose(x.apply(access.Less, low, high), distance, number(0))
	}
	begins := x.not(x.apply(access.Less, high, low))
	if !l.inclusive {
		begins, distance = x.apply(access.Less, low, high), x.apply(access.Sub, distance, number(1))
	}
	if stride > 1 {
		distance = x.apply(access.Div, distance, number(stride))
	}
	wraps := x.mayWrap(l)
	if x.is(wraps, 1) {
		return 0
	}
	rounds := x.choose(wraps, x.unspecified(access.Ulong), x.apply(access.Add, distance, number(1)))
	return x.choose(begins, rounds, number(0))
}

// mayWrap returns the truth that the end is so near the limit of its type that a step may jump over both.
func (x *run) mayWrap(l countedLoop) access.Ref {
	t := x.typeOf(l.end)
	least := int64(0) // the greatest lies one below it, once wrapped
	if t.Signed() {
		least = 1 << (t.Bits() - 1)
	}
	slack := access.Truth(!l.inclusive)
	if l.step > 0 {
		return x.apply(access.Less, x.constant(t, least-1-l.step+slack), l.end)
	}
	return x.apply(access.Less, l.end, x.constant(t, least-l.step-slack))
}

// after returns an integer or a pointer after so many steps.
func (x *run) after(v value, steps, step access.Ref) value {
	moved := x.apply(access.Add, x.convert(v.node, access.Ulong), x.apply(access.Mul, steps, step))
	v.node = x.convert(moved, x.typeOf(v.node))
	return v
}
