package needs

import (
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

const (
	// maxRegister is the bytes of the largest variable that doesn't count.
	maxRegister = 16
	// maxInlinedTokens bounds a function that is so short that compilers inline it unasked.
	maxInlinedTokens = 120
	// unmeasuredArray is the bytes that an array of unknown length counts for. On a usual stack that gives groups of 1.
	unmeasuredArray = 1 << 20
	// maxSum is where sums stop growing, which they may do exponentially with the depth of calls.
	maxSum = 1 << 40
)

func sum(a, b int) int { return min(a+b, maxSum) }

// A variable is a private one that counts.
type variable struct {
	size     int
	mentions int
	reach    reach // the furthest of its mentions
}

// A reach says how much of a variable a mention may get at.
type reach uint8

const (
	fixedPart reach = iota
	anyPart         // it is indexed by something other than a constant
	byPointer       // a pointer leads into it
)

// isKept reports whether a compiler can't do without the variable. Without a pointer, one that is mentioned only
// once can't be both written and read.
func (v *variable) isKept() bool { return v.reach == byPointer || v.reach == anyPart && v.mentions > 1 }

// notePrivate reads a node that only matters to private memory, and all that it holds.
func (w *walker) notePrivate(n syntax.Node) {
	switch n := n.(type) {
	case *syntax.Declarator:
		if n.Name != nil {
			w.declare(w.unit.ObjectOf(n.Name), n)
		}
	case *syntax.CompoundLiteral:
		w.countCopy(w.unit.TypeOf(n), n)
	case *syntax.Unary:
		if n.Op == "&" {
			w.place(n.X, byPointer)
			return
		}
	case *syntax.Ident, *syntax.Index, *syntax.Member:
		if e := n.(syntax.Expr); w.unit.TypeOf(e).Kind == sig.Array {
			w.place(e, byPointer)
		} else {
			w.place(e, fixedPart)
		}
		return
	}
	syntax.Children(n, w.node)
}

// place reads an expression that may designate a variable, or a part of one.
func (w *walker) place(e syntax.Expr, r reach) {
	switch e := syntax.Unparen(e).(type) {
	case *syntax.Ident:
		if o := w.unit.ObjectOf(e); w.variables[o] != nil && o.At != e.At {
			v := w.variables[o]
			v.mentions, v.reach = v.mentions+1, max(v.reach, r)
		}
	case *syntax.Member:
		if e.Arrow {
			r = fixedPart
		}
		w.place(e.X, r)
	case *syntax.Index:
		if w.unit.TypeOf(e.X).Kind != sig.Array { // a pointer is only read, and a vector lies in registers
			r = fixedPart
		} else if _, err := w.unit.Constant(e.Y); err != nil {
			r = max(r, anyPart)
		}
		w.place(e.X, r)
		w.node(e.Y)
	default:
		w.node(e)
	}
}

func (w *walker) declare(o *types.Object, at syntax.Node) {
	if o == nil || o.Kind != types.Variable || o.Shared || o.Type.Space > types.Private {
		return
	}
	size := w.countCopy(o.Type, at)
	if size == 0 || o.Type.Const { // a compiler may keep one copy of a constant for all work-items
		return
	}
	if w.variables == nil {
		w.variables = map[*types.Object]*variable{}
	}
	w.variables[o] = &variable{size: size}
}

// countCopy counts a private t, and returns its size, or 0 if it doesn't count.
func (w *walker) countCopy(t *types.Type, at syntax.Node) int {
	if t.Kind != sig.Array && t.Kind != sig.Struct && t.Kind != sig.Union && t.Kind != sig.Vector {
		return 0
	}
	size, known := sizeOf(t, at.Tokens().End)
	w.Complete = w.Complete && known
	if !known && t.Kind == sig.Array && t.Len < 0 {
		w.Private.Most = sum(w.Private.Most, unmeasuredArray)
	}
	if size <= maxRegister {
		return 0
	}
	w.Private.Most = sum(w.Private.Most, size)
	return size
}

// sizeOf also measures an array that is too large to have a layout.
func sizeOf(t *types.Type, at int) (size int, known bool) {
	size, err := types.SizeOf(t, at)
	if err == nil || t.Kind != sig.Array || t.Len <= 0 {
		return size, err == nil
	}
	size, known = sizeOf(t.Elem, at)
	return min(size, maxSum/t.Len) * t.Len, known
}

// countKept adds the variables that a compiler can't do without.
func (w *walker) countKept() {
	for _, v := range w.variables {
		if v.isKept() {
			w.addPrivate(sig.PrivateMemory{Inlined: v.size, Largest: v.size})
		}
	}
}

func (w *walker) addPrivate(more sig.PrivateMemory) {
	p := &w.Private
	p.Most, p.Inlined, p.Largest = sum(p.Most, more.Most), sum(p.Inlined, more.Inlined), max(p.Largest, more.Largest)
}

// either returns what holds for a call of one of two functions.
func either(a, b sig.PrivateMemory) sig.PrivateMemory {
	return sig.PrivateMemory{Most: max(a.Most, b.Most), Inlined: min(a.Inlined, b.Inlined), Largest: min(a.Largest, b.Largest)}
}

// isInlined reports whether a compiler that runs a group as a loop over its work-items makes a function part of
// its callers. The variables of any other function exist once for the whole group.
func (a *Analyser) isInlined(fn *types.Func, s *summary) bool {
	switch {
	case s.asksID || a.count(fn.Def.Span, "always_inline") > 0:
		return true
	case a.count(fn.Def.Span, "noinline") > 0:
		return false
	}
	calledOnce := fn.Def.Static && a.count(syntax.Span{End: len(a.unit.File.Src.Tokens)}, fn.Name) == 2
	return calledOnce || s.tokens <= maxInlinedTokens
}

// count returns how often a word stands in a span.
func (a *Analyser) count(s syntax.Span, word string) (n int) {
	for at := s.Start; at < s.End; at++ {
		if text := a.unit.File.Text(at); text == word || text == "__"+word+"__" {
			n++
		}
	}
	return n
}
