package instrument

import (
	"fmt"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// value returns an expression that has e's value and effects, with its checks.
func (f *function) value(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Ident, *syntax.Literal, *syntax.Measure:
		return f.spell(e)
	case *syntax.Index, *syntax.Member:
		return f.load(e)
	case *syntax.Unary:
		switch e.Op {
		case "*":
			return f.load(e)
		case "&":
			return f.pointerValue(e)
		}
	case *syntax.Binary:
		if f.flow.dividesByData(e) {
			return f.splice(e.Span, replace(e.X, f.value(e.X)), replace(e.Y, f.rightOperand(e, e.Y)))
		}
	case *syntax.Assign:
		return f.update(e, e.X, e.Op+"=", e.Y)
	case *syntax.IncDec:
		return f.update(e, e.X, e.Op, nil)
	case *syntax.Call:
		return f.call(e)
	case *syntax.Cast:
		if f.TypeOf(e).IsInteger() {
			return f.splice(e.Span, replace(e.X, f.escaping(e.X)))
		}
		if f.TypeOf(e).Kind == sig.Pointer {
			f.Unprovable = true
		}
	case *syntax.InitList:
		return f.initList(e)
	case *syntax.StmtExpr:
		return f.stmtExpr(e)
	}
	return f.parts(e)
}

// pointerValue is value for a pointer whose bounds aren't needed.
func (f *function) pointerValue(e syntax.Expr) string {
	s := f.newSteps()
	return s.result(s.pointer(e).text)
}

// escaping is value for an expression that goes where bounds can't follow. If it is a pointer, they are remembered.
func (f *function) escaping(e syntax.Expr) string {
	if _, isList := e.(*syntax.InitList); isList || f.TypeOf(e).Value().Kind != sig.Pointer || f.IsNull(e) || isString(e) {
		return f.value(e)
	}
	s := f.newSteps()
	p := s.heldPointer(e)
	s.add("%s", remember(p))
	return s.result(p.text)
}

// rightOperand is escaping for the right operand of e. It hides a divisor's value from the compiler, which would
// take a division by the zero of a bad read for impossible, and remove the read's check.
func (f *function) rightOperand(e, operand syntax.Expr) string {
	if !f.flow.dividesByData(e) {
		return f.escaping(operand)
	}
	return "(" + valueType(f.spell(operand)) + ")((" + f.value(operand) + ") | oclrun_zero())"
}

func isString(e syntax.Expr) bool {
	_, ok := syntax.Unparen(e).(*syntax.Literal)
	return ok
}

func (f *function) initList(list *syntax.InitList) string {
	var edits []edit
	for _, e := range list.Elems {
		edits = append(edits, replace(e, f.escaping(e)))
	}
	return f.splice(list.Span, edits...)
}

func (f *function) stmtExpr(e *syntax.StmtExpr) string {
	special := map[syntax.Stmt]string{}
	if last := types.LastValue(e); last != nil {
		if s, ok := e.Body.List[len(e.Body.List)-1].(*syntax.ExprStmt); ok {
			special[s] = f.escaping(last) + ";"
		}
	}
	return "(" + f.block(e.Body, special) + ")"
}

// load reads an element, a member or what a pointer points to.
func (f *function) load(e syntax.Expr) string {
	t := f.TypeOf(e)
	if t.Kind == sig.Array {
		return f.pointerValue(e)
	}
	if f.isPlain(e) {
		return f.parts(e)
	}
	s := f.newSteps()
	p := s.place(e)
	checks := p.checks(s, false)
	if len(checks) == 0 {
		return s.result(p.text)
	}
	if t.Kind == sig.Struct || t.Kind == sig.Union { // one with a const member can't be assigned
		return s.result(fmt.Sprintf("%s ? %s : %s", strings.Join(checks, " && "), p.text, s.zero(p.text)))
	}
	return s.result(s.guarded(checks, t, p.text, nil))
}

// isPlain reports whether e is a member of a variable or of a value, which no index or pointer leads to.
func (f *function) isPlain(e syntax.Expr) bool {
	switch e := syntax.Unparen(e).(type) {
	case *syntax.Index:
		return false
	case *syntax.Unary:
		return e.Op != "*"
	case *syntax.Member:
		return !e.Arrow && f.isPlain(e.X)
	}
	return true
}

// update is value for e, which changes a target by an operator. The operand is nil for ++ and --.
func (f *function) update(e, target syntax.Expr, op string, operand syntax.Expr) string {
	t := f.TypeOf(target)
	if t.Kind == sig.Pointer {
		return f.pointerValue(e)
	}
	if f.isPlain(target) && !f.watches(t, t.Space) {
		var edits []edit
		if operand != nil {
			edits = append(edits, replace(operand, f.rightOperand(e, operand)))
		}
		return f.splice(e.Tokens(), edits...)
	}
	s := f.newSteps()
	if operand != nil { // it is evaluated even if the store is left out
		op += " " + s.holdOperand(e, operand)
	}
	p := s.place(target)
	return s.result(s.guarded(p.checks(s, true), t, applied(e, p.text, op), func(inner *steps, _ string) { inner.watchPlace(p, t) }))
}

// holdOperand evaluates the right operand of the assignment e. A product is left to be worked out in the
// assignment, since a compiler fuses it with an addition only within one expression.
func (s *steps) holdOperand(e, operand syntax.Expr) string {
	product := s.productIn(operand)
	if product == nil {
		return s.hold(operand, s.rightOperand(e, operand))
	}
	x := s.hold(product.X, s.value(product.X))
	y := s.hold(product.Y, s.value(product.Y))
	return "(" + s.splice(operand.Tokens(), replace(product.X, x), replace(product.Y, y)) + ")"
}

// productIn returns the floating-point product that e is, apart from signs and casts, or nil.
func (f *function) productIn(e syntax.Expr) *syntax.Binary {
	if f.TypeOf(e).Scalar().Kind != sig.Float {
		return nil
	}
	switch e := syntax.Unparen(e).(type) {
	case *syntax.Binary:
		if e.Op == "*" {
			return e
		}
	case *syntax.Unary:
		if e.Op == "-" || e.Op == "+" {
			return f.productIn(e.X)
		}
	case *syntax.Cast:
		return f.productIn(e.X)
	}
	return nil
}

// applied spells the assignment, increment or decrement e of a target.
func applied(e syntax.Expr, target, op string) string {
	if e, ok := e.(*syntax.IncDec); ok && !e.Postfix {
		return op + target
	}
	return target + " " + op
}
