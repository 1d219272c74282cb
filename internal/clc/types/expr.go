package types

import (
	"cmp"
	"iter"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// expr checks an expression, and returns its type.
func (c *checker) expr(e syntax.Expr) *Type {
	t := c.exprType(e)
	c.types[e.Key()] = t
	return t
}

// value checks an expression that is used as an operand.
func (c *checker) value(e syntax.Expr) *Type { return c.expr(e).Value() }

func (c *checker) exprType(e syntax.Expr) *Type {
	switch e := e.(type) {
	case *syntax.Ident:
		return c.ident(e)
	case *syntax.Literal:
		return c.literal(e)
	case *syntax.Paren:
		return c.expr(e.X)
	case *syntax.Unary:
		return c.unary(e)
	case *syntax.IncDec:
		return c.target(e.X, e.At)
	case *syntax.Assign:
		t := c.target(e.X, e.At)
		c.expr(e.Y)
		return t
	case *syntax.Binary:
		return Result(e.Op, c.value(e.X), c.value(e.Y))
	case *syntax.Conditional:
		return c.conditional(e)
	case *syntax.Index:
		return c.index(e)
	case *syntax.Member:
		return c.member(e)
	case *syntax.Call:
		return c.call(e)
	case *syntax.Cast:
		t := c.typeName(e.Type)
		c.expr(e.X)
		return t.Unqualified()
	case *syntax.VectorLiteral:
		t := c.typeName(e.Type)
		for _, elem := range e.Elems {
			c.expr(elem)
		}
		return t.Unqualified()
	case *syntax.CompoundLiteral:
		t := c.typeName(e.Type)
		c.initializer(e.List, t)
		return t
	case *syntax.Measure:
		c.operandType(e.Of)
		if e.Op == "vec_step" {
			return Unknown // int by the specification, but size_t in clang
		}
		return SizeT
	case *syntax.StmtExpr:
		return c.stmtExpr(e)
	case *syntax.BlockLiteral:
		c.note(e.At, "a block")
		c.apart(e.Body)
	case *syntax.BadExpr:
		c.skip(e.Span, e.Err)
	}
	return Unknown
}

// initializer checks an expression or a list that initializes a t.
func (c *checker) initializer(e syntax.Expr, t *Type) {
	list, ok := e.(*syntax.InitList)
	if !ok {
		c.expr(e)
		return
	}
	c.types[list.At] = t
	for elem, part := range c.Parts(list) {
		c.initializer(elem, part)
	}
}

// Parts yields each element of a checked list, with the type of what it initializes. That is Unknown in a list
// with designators, and after an element that has left out its braces.
func (c *checker) Parts(list *syntax.InitList) iter.Seq2[syntax.Expr, *Type] {
	return func(yield func(syntax.Expr, *Type) bool) {
		t := c.TypeOf(list)
		inOrder := !list.Designated // so far, each element has had a part to itself
		for i, elem := range list.Elems {
			part := Unknown
			switch {
			case !inOrder:
			case t.Kind == sig.Array || t.Kind == sig.Vector:
				part = t.Elem
			case t.Kind == sig.Pointer && i == 0: // a scalar may stand in braces
				part = t
			case t.Record != nil && i < len(t.Record.Fields):
				part = t.Record.Fields[i].Type
			}
			if !yield(elem, part) {
				return
			}
			inOrder = inOrder && c.fills(elem, part)
		}
	}
}

func (c *checker) ident(e *syntax.Ident) *Type {
	o := c.names[e.Name]
	if o == nil {
		o = builtinConstant(e.Name)
	}
	c.objects[e.At] = o
	if o != nil {
		c.noteIfObscure(o, e.At)
	}
	if o == nil || o.Kind == Typedef || o.Kind == Function {
		c.note(e.At, "the name "+e.Name)
		return Unknown
	}
	o.Mentioned = true
	if o.Kind == Variable && !o.fixed {
		c.varying++
	}
	return o.Type
}

func (c *checker) literal(e *syntax.Literal) *Type {
	t := c.file.Src.Tokens[e.At]
	if t.Kind == cpp.String {
		length := 1
		for _, part := range c.file.Src.Tokens[e.Start:e.End] {
			if part.Text[0] != '"' || strings.Contains(part.Text, `\u`) || strings.Contains(part.Text, `\U`) {
				return Unknown // its encoding is the compiler's choice
			}
			length += len(cpp.Unquote(part.Text))
		}
		return stringType(length)
	}
	if v, ok := cpp.Literal(t); ok {
		if t.Kind == cpp.Number && (strings.Contains(t.Text, "ll") || strings.Contains(t.Text, "LL")) {
			return longLong(!v.Unsigned, e.At)
		}
		if v.Long && v.Unsigned && t.Text[0] != '0' && !strings.ContainsAny(t.Text, "uU") {
			return longLong(true, e.At) // a decimal that no long holds
		}
		return typeOfValue(v)
	}
	switch last := t.Text[len(t.Text)-1]; {
	case t.Kind != cpp.Number || !strings.ContainsAny(t.Text, ".eEpP"):
	case last == 'f' || last == 'F':
		return Float
	case last == 'h' || last == 'H':
		return builtinTypes["half"]
	case last <= '9':
		return Double
	}
	return Unknown
}

func (c *checker) unary(e *syntax.Unary) *Type {
	t := c.expr(e.X)
	switch e.Op {
	case "&":
		return c.limit(PointerTo(t), e.At)
	case "*":
		return element(t)
	case "!":
		return truthOf(t.Value())
	}
	return Promote(t.Value())
}

// element returns the type of what a pointer or an array leads to.
func element(t *Type) *Type {
	if t.Kind == sig.Pointer || t.Kind == sig.Array {
		return t.Elem
	}
	return Unknown
}

// target checks what is assigned to.
func (c *checker) target(e syntax.Expr, at int) *Type {
	t := c.value(e)
	c.varying++
	if !c.IsLvalue(e) {
		c.note(at, "an assignment to something that is no lvalue")
	}
	return t
}

// IsLvalue reports whether a checked expression designates memory or a variable.
func (c *checker) IsLvalue(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Ident:
		o := c.ObjectOf(e)
		return o != nil && o.Kind == Variable
	case *syntax.Paren:
		return c.IsLvalue(e.X)
	case *syntax.Unary:
		return e.Op == "*"
	case *syntax.Index:
		return c.TypeOf(e.X).Kind != sig.Vector || c.IsLvalue(e.X)
	case *syntax.Member:
		return e.Arrow || c.IsLvalue(e.X)
	}
	return false
}

// Result returns the type of x op y, for operands' types after Value.
func Result(op string, x, y *Type) *Type {
	pointers := x.Kind == sig.Pointer || y.Kind == sig.Pointer
	switch op {
	case ",":
		return y
	case "<<", ">>":
		return Promote(x)
	case "==", "!=", "<", ">", "<=", ">=", "&&", "||":
		if pointers {
			return Int
		}
		return truthOf(Common(x, y))
	case "+", "-":
		switch {
		case x.Kind == sig.Pointer && y.Kind == sig.Pointer:
			return builtinTypes["ptrdiff_t"]
		case op == "-" && !y.IsKnown(): // it may be a pointer too
			return Unknown
		case x.Kind == sig.Pointer:
			return x
		case y.Kind == sig.Pointer:
			return y
		}
	}
	return Common(x, y)
}

func (c *checker) conditional(e *syntax.Conditional) *Type {
	cond, x, y := c.value(e.Cond), c.value(e.Then), c.value(e.Else)
	switch {
	case x.Kind == sig.Pointer && c.IsNull(e.Else):
		return x
	case y.Kind == sig.Pointer && c.IsNull(e.Then):
		return y
	case x.Kind == sig.Pointer || y.Kind == sig.Pointer:
		return eitherPointer(x, y)
	case x.IsNumber() && y.IsNumber():
		return eitherNumber(cond, x, y)
	case Identical(x, y):
		return x
	}
	return Common(x, y)
}

// IsNull reports whether a checked expression can only be a null pointer, if it stands for a pointer at all.
func (c *checker) IsNull(e syntax.Expr) bool {
	switch e := syntax.Unparen(e).(type) {
	case *syntax.Ident:
		if o := c.ObjectOf(e); o != nil && o.Kind == BuiltinConstant && o.Name == "NULL" {
			return true
		}
	case *syntax.Cast:
		if to := element(c.TypeOf(e)); to.Kind == sig.Void && to.Qualifiers == (Qualifiers{}) {
			zero, ok := syntax.Unparen(e.X).(*syntax.Literal)
			return ok && c.file.Text(zero.At) == "0"
		}
	}
	return c.TypeOf(e).IsInteger()
}

// eitherPointer returns the type of a choice between two pointers, neither of which is plainly null.
func eitherPointer(x, y *Type) *Type {
	if x.Kind != y.Kind || x.Elem.Space != y.Elem.Space || !Identical(x.Elem, y.Elem) {
		return Unknown
	}
	if elem := x.Elem.with(y.Elem.Qualifiers); elem != x.Elem {
		return PointerTo(elem)
	}
	return x
}

// eitherNumber returns the type of a choice between two scalars. A vector as the condition makes a vector of
// them, and then they aren't promoted.
func eitherNumber(cond, x, y *Type) *Type {
	t := Common(x, y)
	if cond.Kind != sig.Vector {
		return shapedLike(cond, t)
	}
	if Identical(x, y) {
		t = x
	}
	if t.Size != cond.Elem.Size || !isPlain(x) || !isPlain(y) {
		return Unknown
	}
	return vectorOf(t, cond.Len)
}

func (c *checker) index(e *syntax.Index) *Type {
	x, y := c.expr(e.X), c.expr(e.Y)
	switch {
	case x.Kind == sig.Vector:
		return x.Elem.with(x.Qualifiers)
	case y.Kind == sig.Pointer || y.Kind == sig.Array: // i[p] is p[i]
		return y.Elem
	}
	return element(x)
}

func (c *checker) member(e *syntax.Member) *Type {
	whole := c.expr(e.X)
	if e.Arrow {
		whole = element(whole)
	}
	part := Unknown
	switch whole.Kind {
	case sig.Vector:
		if n := components(e.Name, whole.Len); n > 0 {
			part = vectorOf(whole.Elem, n)
		}
	case sig.Struct, sig.Union:
		f, _ := whole.Record.Field(e.Name)
		part = cmp.Or(f.Type, Unknown)
	case sig.Invalid:
	default:
		c.note(e.End-1, "a member of a scalar")
	}
	return part.with(whole.Qualifiers)
}

// components returns how many of a vector's components a name such as xy, s01 or hi selects, or 0.
func components(name string, length int) int {
	switch {
	case name == "lo" || name == "hi" || name == "even" || name == "odd":
		return (length + 1) / 2
	case len(name) > 16+len("s"):
	case strings.Trim(name, "xyzw") == "" || strings.Trim(name, "rgba") == "":
		return len(name)
	case (name[0] == 's' || name[0] == 'S') && strings.Trim(name[1:], "0123456789abcdefABCDEF") == "":
		return len(name) - 1
	}
	return 0
}

func (c *checker) call(e *syntax.Call) *Type {
	name := e.Func
	o := c.names[name.Name]
	c.objects[name.At] = o
	if c.checkOffsetOf(e) {
		return SizeT
	}
	var few [4]*Type
	args, varying := few[:0], c.varying
	for _, arg := range e.Args {
		args = append(args, c.value(arg))
	}
	switch intrinsic := c.intrinsic(e); {
	case intrinsic == "":
		c.varying++
	case ignoresValues(intrinsic):
		c.varying = varying
	}
	if o == nil {
		if syntax.Bare(name.Name) == "asm" {
			c.note(name.At, "inline assembly")
		}
		return builtinResult(name.Name, args)
	}
	c.noteIfObscure(o, name.At)
	if o.Kind != Function || len(o.Overloads) == 0 {
		c.note(name.At, "a call of "+name.Name+", which is no function,")
		return Unknown
	}
	result := Unknown
	if fn := c.Callee(e); fn != nil {
		result = fn.Type.Func.Result.Unqualified()
		if c.matchesExactly(fn.Type.Func, e.Args) {
			return result
		}
	} else if o.Overloaded && !MayBeBuiltin(o.Name) {
		result = commonResult(o.Overloads)
	}
	// Some compilers let the source's function hide a built-in one of its name, and others choose between them.
	if resultRules[o.Name] != nil && !Identical(result, builtinResult(o.Name, args)) {
		return Unknown
	}
	return result
}

// Callee returns the source's function that a checked call means, or nil if it is built in or can't be told.
func (c *checker) Callee(e *syntax.Call) *Func {
	o := c.ObjectOf(e.Func)
	if o == nil || len(o.Overloads) == 0 {
		return nil
	}
	if !o.Ambiguous() {
		return o.Overloads[0]
	}
	for _, fn := range o.Overloads {
		if c.matchesExactly(fn.Type.Func, e.Args) {
			return fn
		}
	}
	return nil
}

// Ambiguous reports whether a call of a function may go to one of several, or to a built-in one.
func (o *Object) Ambiguous() bool { return o.Overloaded || MayBeBuiltin(o.Name) }

func (c *checker) matchesExactly(s *Signature, args []syntax.Expr) bool {
	if len(s.Params) != len(args) {
		return false
	}
	for i, arg := range args {
		if !sameParam(s.Params[i].Type, c.TypeOf(arg).Value()) {
			return false
		}
	}
	return true
}

func commonResult(overloads []*Func) *Type {
	t := overloads[0].Type.Func.Result
	for _, fn := range overloads[1:] {
		if !Identical(fn.Type.Func.Result, t) {
			return Unknown
		}
	}
	return t.Unqualified()
}
