package types

import (
	"cmp"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// Constant evaluates a checked integer constant expression.
func (c *checker) Constant(e syntax.Expr) (cpp.Value, *syntax.Error) {
	switch e := e.(type) {
	case *syntax.Literal:
		if v, ok := cpp.Literal(c.file.Src.Tokens[e.At]); ok {
			return v, nil
		}
	case *syntax.Ident:
		return c.namedConstant(e)
	case *syntax.Paren:
		return c.Constant(e.X)
	case *syntax.Unary:
		return c.unaryConstant(e)
	case *syntax.Binary:
		return c.binaryConstant(e)
	case *syntax.Conditional:
		return c.chosenConstant(e)
	case *syntax.Cast:
		v, err := c.Constant(e.X)
		if err != nil {
			return v, err
		}
		return convert(v, c.TypeOf(e), e.At)
	case *syntax.Measure:
		return c.measure(e)
	case *syntax.Call:
		return c.calledConstant(e)
	case *syntax.BadExpr:
		return cpp.Value{}, e.Err
	}
	return cpp.Value{}, c.notConstant(e)
}

func (c *checker) notConstant(e syntax.Expr) *syntax.Error {
	return errorAt(e.Key(), "unexpected %q in a constant expression", c.file.Text(e.Key()))
}

func truth(b bool) cpp.Value {
	if b {
		return cpp.Value{N: 1}
	}
	return cpp.Value{}
}

func (c *checker) namedConstant(name *syntax.Ident) (cpp.Value, *syntax.Error) {
	switch o := c.ObjectOf(name); {
	case o != nil && o.HasValue:
		return o.Value, nil
	case o != nil && o.err != nil:
		return cpp.Value{}, o.err
	}
	return cpp.Value{}, errorAt(name.At, "%s is not a known integer constant", name.Name)
}

func (c *checker) unaryConstant(e *syntax.Unary) (cpp.Value, *syntax.Error) {
	if e.Op == "*" || e.Op == "&" {
		return cpp.Value{}, c.notConstant(e)
	}
	v, err := c.Constant(e.X)
	switch e.Op {
	case "-":
		v, _ = cpp.Apply("-", cpp.Value{}, v)
	case "~":
		v, _ = cpp.Apply("^", v, cpp.Value{N: -1})
	case "!":
		v = truth(v.N == 0)
	}
	return v, err
}

func (c *checker) binaryConstant(e *syntax.Binary) (cpp.Value, *syntax.Error) {
	x, err := c.Constant(e.X)
	if err != nil || e.Op == "&&" && x.N == 0 || e.Op == "||" && x.N != 0 {
		return truth(x.N != 0), err
	}
	y, err := c.Constant(e.Y)
	if err != nil || e.Op == "," {
		return y, err
	}
	v, ok := cpp.Apply(e.Op, x, y)
	if !ok {
		return v, errorAt(e.At, "division by zero")
	}
	return v, nil
}

func (c *checker) chosenConstant(e *syntax.Conditional) (cpp.Value, *syntax.Error) {
	cond, err := c.Constant(e.Cond)
	if err != nil {
		return cond, err
	}
	taken, other := e.Then, e.Else
	if cond.N == 0 {
		taken, other = other, taken
	}
	v, err := c.Constant(taken)
	if err != nil {
		return v, err
	}
	if t := c.TypeOf(e); t.IsInteger() {
		return convert(v, t, e.At)
	}
	// The other side has a say in the type, which isn't known if vec_step is part of the choice.
	zero, err := c.Constant(other)
	zero.N = 0
	v, _ = cpp.Apply("+", v, zero)
	return v, err
}

func (c *checker) measure(e *syntax.Measure) (cpp.Value, *syntax.Error) {
	var t *Type
	if operand, ok := e.Of.(syntax.Expr); ok {
		if err := c.measurable(operand); err != nil {
			return cpp.Value{}, err
		}
		t = c.TypeOf(operand)
	} else {
		t = c.types[e.Of.Tokens().Start]
	}
	l, err := sizedLayout(t, e.End)
	switch {
	case err != nil:
		return cpp.Value{}, err
	case e.Op == "sizeof":
		return cpp.Value{N: int64(l.Size), Long: true, Unsigned: true}, nil
	case e.Op == "alignof":
		return cpp.Value{N: int64(l.Align), Long: true, Unsigned: true}, nil
	case l.Kind == sig.Vector:
		return cpp.Value{N: int64(l.Size / l.Elem.Size)}, nil
	}
	return cpp.Value{N: 1}, nil
}

// measurable returns an error unless e's type comes from declarations alone. The type of a constant or of a
// built-in function's result may depend on the device, and no layout may rest on that.
func (c *checker) measurable(e syntax.Expr) *syntax.Error {
	switch e := e.(type) {
	case *syntax.BadExpr:
		return e.Err
	case *syntax.Paren:
		return c.measurable(e.X)
	case *syntax.Index:
		return c.measurable(e.X)
	case *syntax.Member:
		return c.measurable(e.X)
	case *syntax.Cast:
		return nil
	case *syntax.Unary:
		if e.Op == "*" {
			return c.measurable(e.X)
		}
	case *syntax.Ident:
		if o := c.ObjectOf(e); o != nil && o.Kind == Variable {
			return cmp.Or(o.Type.Err, o.err)
		}
	}
	return errorAt(e.Tokens().Start, "only a type or a variable can be measured here")
}
