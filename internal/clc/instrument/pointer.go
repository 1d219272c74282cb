package instrument

import (
	"fmt"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// The bounds of a pointer whose array isn't known, and of a null one.
const (
	anywhere = "OCLRUN_ANYWHERE"
	nowhere  = "OCLRUN_NOWHERE"
)

// A pointer is the text for one, which must be evaluated once, and the text for its bounds, which has no effect.
// Both hold after the steps so far.
type pointer struct {
	text, bounds string
	space        types.Space
}

// remember spells the call that notes a held pointer's bounds in the work-item's table.
func remember(p pointer) string {
	return fmt.Sprintf("OCLRUN_REMEMBER(%s, %s)", address(p.space, p.text), p.bounds)
}

// find looks a held pointer up in the work-item's table.
func (s *steps) find(text string, space types.Space) string {
	s.finds, s.Unprovable = true, true
	allKnown := space >= types.Global && (space != types.Constant || !s.hasStrings)
	return fmt.Sprintf("oclrun_find(oclrun_c, %s, %s == 0, %d)", address(space, text), text, bit(allKnown))
}

// heldPointer is pointer, with a text that has no effect.
func (s *steps) heldPointer(e syntax.Expr) pointer {
	p := s.pointer(e)
	p.text = s.hold(e, p.text)
	return p
}

// pointer takes apart an expression that stands for a pointer.
func (s *steps) pointer(e syntax.Expr) pointer {
	t := s.TypeOf(e)
	switch {
	case s.IsNull(e) && s.isSteady(e) && !s.IsLvalue(e):
		s.Unprovable = true
		return pointer{text: s.spell(e), bounds: nowhere}
	case t.Kind == sig.Array:
		return s.decayed(e)
	}
	switch e := e.(type) {
	case *syntax.Paren:
		p := s.pointer(e.X)
		p.text = "(" + p.text + ")"
		return p
	case *syntax.Ident:
		if o := s.ObjectOf(e); s.isTracked(o) {
			return pointer{e.Name, shadow(o), t.Elem.Space}
		}
	case *syntax.Unary:
		if e.Op == "&" {
			return s.addressOf(e.X, "&")
		}
	case *syntax.Binary:
		return s.moved(e)
	case *syntax.Cast:
		if from := s.TypeOf(e.X).Value(); t.Kind == sig.Pointer && (from.Kind == sig.Pointer || s.isSteady(e.X) && !s.IsLvalue(e.X)) {
			s.Unprovable = true
			p := s.pointer(e.X)
			return pointer{s.splice(e.Span, replace(e.X, "("+p.text+")")), p.bounds, t.Elem.Space}
		}
	case *syntax.Conditional:
		return s.either(e)
	case *syntax.Assign:
		return s.updated(e, e.X, e.Op+"=", e.Y)
	case *syntax.IncDec:
		return s.updated(e, e.X, e.Op, nil)
	case *syntax.Call:
		if p, ok := s.returned(e); ok {
			return p
		}
	}
	if t.Kind != sig.Pointer {
		refuse(e.Key(), "a pointer whose type isn't understood")
	}
	text := s.hold(e, s.value(e))
	return pointer{text, s.declare("oclrun_bounds", s.find(text, t.Elem.Space)), t.Elem.Space}
}

// decayed returns an array as a pointer to its first element.
func (s *steps) decayed(e syntax.Expr) pointer {
	if !isString(e) {
		return s.addressOf(e, "")
	}
	s.Unprovable = true
	text := s.hold(e, s.spell(e))
	return pointer{text, fmt.Sprintf("oclrun_array(%s, sizeof(%s), 1, 0)", address(types.Constant, text), s.spell(e)), types.Constant}
}

// addressOf applies & or nothing to a place. A pointer into an array has the bounds of the whole array.
func (s *steps) addressOf(e syntax.Expr, op string) pointer {
	if _, literal := syntax.Unparen(e).(*syntax.CompoundLiteral); literal {
		refuse(e.Key(), "a pointer to a compound literal") // it wouldn't outlast the steps
	}
	p := s.place(e)
	if p.fleeting {
		refuse(e.Key(), "a pointer into a value")
	}
	return pointer{"(" + op + p.text + ")", p.via.bounds, p.via.space}
}

// moved takes apart a sum, a difference or a comma.
func (s *steps) moved(e *syntax.Binary) pointer {
	if e.Op == "," {
		s.add("%s", s.value(e.X))
		return s.pointer(e.Y)
	}
	base, offset := e.X, e.Y
	if s.TypeOf(offset).Value().Kind == sig.Pointer {
		base, offset = offset, base
	}
	if e.Op != "+" && e.Op != "-" || s.TypeOf(offset).Value().Kind == sig.Pointer {
		refuse(e.At, "an integer that is used as a pointer")
	}
	if !s.isWide(offset) {
		p := s.pointer(base)
		p.text = fmt.Sprintf("(%s %s (%s))", p.text, e.Op, s.value(offset))
		return p
	}
	p := s.heldPointer(base)
	i := s.index(offset)
	p.text = fmt.Sprintf("(%s %s %s)", p.text, e.Op, i)
	s.wide[p.bounds] = append(s.wide[p.bounds], e.Op+"(ulong)"+i)
	return p
}

func (s *steps) either(e *syntax.Conditional) pointer {
	condition := s.value(e.Cond)
	p := pointer{text: s.declare(valueType(s.spell(e)), "0"), bounds: s.declare("oclrun_bounds", nowhere)}
	var branches [2]string
	for i, branch := range []syntax.Expr{e.Then, e.Else} {
		inner := s.newSteps()
		q := inner.pointer(branch)
		inner.add("%s = %s; %s = %s", p.text, q.text, p.bounds, q.bounds)
		branches[i], p.space = inner.block(), max(p.space, q.space)
	}
	s.add("if (%s) %s else %s", condition, branches[0], branches[1])
	return p
}

// updated takes apart e, which changes a pointer by an operator. The operand is nil for ++ and --.
func (s *steps) updated(e, target syntax.Expr, op string, operand syntax.Expr) pointer {
	t := s.TypeOf(target)
	if t.Kind != sig.Pointer {
		refuse(e.Key(), "an integer that is used as a pointer")
	}
	name, _ := syntax.Unparen(target).(*syntax.Ident)
	if name == nil || !s.isTracked(s.ObjectOf(name)) {
		return s.updatedInMemory(e, target, op, operand)
	}
	p := pointer{name.Name, shadow(s.ObjectOf(name)), t.Elem.Space}
	switch {
	case op == "=":
		q := s.pointer(operand)
		s.noteConversion(t, operand)
		s.add("%s = %s; %s = %s", p.text, q.text, p.bounds, q.bounds)
	case operand != nil:
		p.text = fmt.Sprintf("(%s %s (%s))", p.text, op, s.value(operand))
	default:
		p.text = "(" + applied(e, p.text, op) + ")"
	}
	return p
}

func (s *steps) updatedInMemory(e, target syntax.Expr, op string, operand syntax.Expr) pointer {
	t := s.TypeOf(target)
	result := pointer{space: t.Elem.Space}
	switch {
	case op == "=":
		q := s.heldPointer(operand)
		op, result.bounds = "= "+q.text, s.declare("oclrun_bounds", q.bounds)
	case operand != nil:
		op += " " + s.hold(operand, s.value(operand))
	}
	p := s.place(target)
	update := applied(e, p.text, op)
	if result.bounds == "" {
		result.bounds = s.declare("oclrun_bounds", nowhere)
		update = fmt.Sprintf("(%s = %s, %s)", result.bounds, s.find(p.text, result.space), update)
	}
	result.text = s.guarded(p.checks(s, true), t, update, func(inner *steps, _ string) {
		inner.add("%s", remember(pointer{p.text, result.bounds, result.space}))
	})
	return result
}

// noteConversion notes a pointer that silently becomes one to another type, which may need more alignment.
func (f *function) noteConversion(to *types.Type, from syntax.Expr) {
	if t := f.TypeOf(from).Value(); t.Kind == sig.Pointer && to.Kind == sig.Pointer && !f.IsNull(from) && !types.Identical(t.Elem, to.Elem) {
		f.Unprovable = true
	}
}
