package algo

import (
	"reflect"
	"slices"

	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/option"
)

// A complex number is a float2 or a double2, whose operators work on each part by itself. So z*w would compile, and
// give a wrong number. This file finds such operators.

// checkComplex returns an error for the first operator in the texts that doesn't do for complex numbers what Go's does.
// If the call also has arrays of two floats, it can't tell those from complex numbers, and finds nothing.
func (u *userCode) checkComplex(s *source) error {
	hasComplex, hasPairs := false, false
	for f := range u.types.declared {
		hasComplex = hasComplex || numberOf(f.typ).complex
		hasPairs = hasPairs || f.typ.Kind() == reflect.Array && f.typ.Len() == 2 && numberOf(f.typ.Elem()).isFloat()
	}
	if !hasComplex || hasPairs {
		return nil
	}
	unit := readBack(option.Merge(u.opts).Prelude + s.text.String())
	if unit == nil {
		return nil
	}
	var found error
	for _, external := range unit.Externals {
		if external.Func == nil || !slices.Contains([]string{"oclrun_text", "oclrun_combine"}, external.Func.Name) {
			continue
		}
		if body := unit.Body(external.Func); body != nil && body.Block != nil {
			syntax.Inspect(body.Block, func(n syntax.Node) bool {
				if found == nil {
					found = u.checkOperator(unit, n)
				}
				return found == nil
			})
		}
	}
	return found
}

// readBack returns nil for a source that the parser can't read by itself.
func readBack(code string) *clc.Unit {
	preprocessed, err := cpp.Run([]cpp.Source{{Name: generated, Text: code}}, cpp.Config{Defines: map[string]string{"cl_khr_fp64": "1"}})
	if err != nil {
		return nil
	}
	unit, _ := clc.Read(preprocessed, nil)
	return unit
}

func (u *userCode) checkOperator(unit *clc.Unit, n syntax.Node) error {
	var op string
	var x, y syntax.Expr
	var at int
	switch n := n.(type) {
	case *syntax.Binary:
		op, x, y, at = n.Op, n.X, n.Y, n.At
	case *syntax.Assign:
		op, x, y, at = n.Op, n.X, n.Y, n.At
	default:
		return nil
	}
	remedy := remedyFor(op, kindOf(unit, x), kindOf(unit, y))
	position := unit.Position(at)
	for _, t := range u.texts {
		if remedy != "" && t.name == position.File {
			offset, _ := t.original(position.Line, position.Column)
			return t.errorAt(offset, "OpenCL C would do this to each part of a complex number by itself; %s", remedy)
		}
	}
	return nil
}

// An operandKind is what matters here of an operand.
type operandKind int

const (
	otherOperand operandKind = iota
	realOperand
	complexOperand
)

// kindOf takes a vector that is put together from parts, such as (float2)(1, -1) or z.yx, for a vector on purpose.
func kindOf(unit *clc.Unit, e syntax.Expr) operandKind {
	t := unit.TypeOf(e)
	if t.IsNumber() {
		return realOperand
	}
	switch e := syntax.Unparen(e).(type) {
	case *syntax.VectorLiteral:
		return otherOperand
	case *syntax.Member:
		if unit.TypeOf(e.X).Kind == sig.Vector {
			return otherOperand
		}
	}
	if t.Kind == sig.Vector && t.Len == 2 && t.Elem.Kind == sig.Float {
		return complexOperand
	}
	return otherOperand
}

// remedyFor returns "" if x op y is right as it is.
func remedyFor(op string, x, y operandKind) string {
	isMixed := x == complexOperand && y == realOperand || x == realOperand && y == complexOperand
	switch {
	case op == "*" && x == complexOperand && y == complexOperand:
		return "write oclrun_cmul(a, b), or oclrun_zmul for complex128"
	case op == "/" && x != otherOperand && y == complexOperand:
		return "write oclrun_cdiv(a, b), or oclrun_zdiv for complex128"
	case (op == "+" || op == "-") && isMixed:
		return "make the real number a complex one, as in (float2)(1, 0)"
	case op == "" && x == complexOperand && y == realOperand:
		return "make the real number a complex one, as in (float2)(1, 0)"
	}
	return ""
}
