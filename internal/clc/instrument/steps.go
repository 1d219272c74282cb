package instrument

import (
	"fmt"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// steps are the statements that come before an expression's value: its operands, and its checks.
type steps struct {
	*function
	text strings.Builder
	// wide holds the offsets of 64 bits that these steps add to pointers, by the pointers' bounds.
	wide map[string][]string
}

func (f *function) newSteps() *steps { return &steps{function: f, wide: map[string][]string{}} }

func (s *steps) add(format string, args ...any) {
	fmt.Fprintf(&s.text, format, args...)
	s.text.WriteString("; ")
}

func (s *steps) block() string { return "{ " + s.text.String() + "}" }

// result returns the expression that takes the steps and then has a value.
func (s *steps) result(value string) string {
	if s.text.Len() == 0 {
		return "(" + value + ")"
	}
	return "({ " + s.text.String() + value + "; })"
}

func (s *steps) newName() string {
	s.temps++
	return fmt.Sprint("oclrun_t", s.temps)
}

// declare returns a new variable with a type and a value.
func (s *steps) declare(typ, value string) string {
	name := s.newName()
	s.add("%s %s = (%s)", typ, name, value)
	return name
}

// valueType spells the type of an expression's value: without qualifiers, and a pointer for an array.
func valueType(expression string) string { return "__typeof__(((void)0, (" + expression + ")))" }

// hold evaluates text, which stands for e, and returns an expression for its value that has no effect.
func (s *steps) hold(e syntax.Expr, text string) string {
	if s.isSteady(e) {
		return "(" + text + ")"
	}
	return s.declare(valueType(s.spell(e)), text)
}

// isSteady reports whether e is a name that no call can change, or is made of constants. Some of those can't be
// put into a variable: a sampler can't, and 0 is then no null pointer.
func (s *steps) isSteady(e syntax.Expr) bool {
	if name, ok := syntax.Unparen(e).(*syntax.Ident); ok {
		t := s.TypeOf(name)
		mayChange := t.Volatile || t.Space == types.Local || t.Space == types.Global || s.addressed[s.ObjectOf(name)]
		return !mayChange || t.Kind == sig.Array
	}
	steady := true
	syntax.Inspect(e, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Ident:
			o := s.ObjectOf(n)
			steady = steady && o != nil && o.Kind != types.Variable && o.Kind != types.Function
		case *syntax.Literal:
			steady = steady && s.TypeOf(n).Kind != sig.Array // each mention of a string may be another copy
		case *syntax.StmtExpr:
			steady = false
		}
		return steady
	})
	return steady
}

// guarded evaluates an expression of type t only if all the checks pass. It returns its value, or zero.
// after is given the value's name, and may add steps that follow a good access.
func (s *steps) guarded(checks []string, t *types.Type, expression string, after func(*steps, string)) string {
	inner, value := s.newSteps(), "(void)0"
	switch {
	case t.Kind == sig.Void:
		inner.add("%s", expression)
	case t.IsNumber() || t.Kind == sig.Vector || t.Kind == sig.Pointer || t.Basic == "event_t":
		value = s.declare(valueType(expression), "0")
		inner.add("%s = (%s)", value, expression)
	default:
		value = s.zero(expression)
		inner.add("%s = (%s)", value, expression)
	}
	if after != nil {
		after(inner, value)
	}
	s.add("if (%s) %s", strings.Join(append(checks, "1"), " && "), inner.block())
	return value
}

// zero returns a new variable of an expression's type, whatever that is, which holds zeros.
func (s *steps) zero(expression string) string {
	name := s.newName()
	s.add("struct { %s v; } %s = {}", valueType(expression), name)
	return name + ".v"
}
