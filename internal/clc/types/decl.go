package types

import (
	"cmp"
	"slices"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// declaration declares typedefs and variables, and checks their initializers. Functions are left to the caller.
func (c *checker) declaration(decl *syntax.Decl) []Declared {
	if t := decl.Specs.Tagged; t != nil && t.Tag != nil && decl.End == t.End {
		c.record(t.Tag.Name, true) // "struct s;" hides any s of an outer scope
	}
	base := c.specifiers(decl.Specs)
	if c.fn != nil && decl.Specs.Has("extern") {
		c.note(decl.Start, "an extern declaration in a function")
	}
	all := make([]Declared, len(decl.Declarators))
	for i, declarator := range decl.Declarators {
		d := c.declarator(base, declarator)
		switch {
		case d.Name == "" && declarator.Init != nil: // in "auto v = 1", v was taken for the type
			c.initializer(declarator.Init, Unknown)
		case d.Name == "":
		case decl.Specs.Has("typedef"):
			c.enter(&Object{Kind: Typedef, Name: d.Name, At: d.At, Type: typedefOf(d)})
		case d.Type.Func == nil:
			c.declareVariable(d, declarator.Init, c.fn == nil || decl.Specs.Has("static"))
		case c.fn != nil:
			c.note(d.At, "a function declared in a function")
		}
		all[i] = d
	}
	return all
}

// enter declares an object that has a name in the tree.
func (c *checker) enter(o *Object) {
	c.declare(o)
	if o.Name != "" {
		c.objects[o.At], c.types[o.At] = o, o.Type
	}
}

func (c *checker) declareVariable(d Declared, init syntax.Expr, shared bool) {
	o := &Object{Kind: Variable, Name: d.Name, At: d.At, Type: d.Type, Init: init, Shared: shared}
	if shared && o.Type.Space == NoSpace && o.Type.Kind != sig.Sampler {
		o.Type = o.Type.with(Qualifiers{Space: Global})
	}
	c.enter(o)
	if init == nil {
		return
	}
	fixed := c.isFixed(func() { c.initializer(init, o.Type) })
	if o.Type.Kind == sig.Array && o.Type.Len < 0 {
		o.Type = arrayOf(o.Type.Elem, c.initializedLength(init, o.Type.Elem))
		c.types[o.At] = o.Type
	}
	// Compilers fold such a variable where a constant is needed.
	o.fixed = fixed && (o.Type.Const || o.Type.Space == Constant)
	if o.fixed && o.Type.IsInteger() {
		v, err := c.Constant(init)
		if err == nil {
			v, err = convert(v, o.Type, o.At)
		}
		o.Value, o.HasValue = v, err == nil
	}
}

// isFixed runs check, and reports whether it met nothing that is known only when the program runs. Nothing
// at file scope ever runs, so what isn't understood there is no problem.
func (c *checker) isFixed(check func()) bool {
	varying, problem := c.varying, c.problem
	check()
	if c.fn == nil {
		c.problem = problem
	}
	return c.varying == varying
}

// initializedLength returns how many elements an initializer gives an array, or -1 if that isn't plain.
func (c *checker) initializedLength(init syntax.Expr, elem *Type) int {
	list, ok := init.(*syntax.InitList)
	if !ok {
		if t := c.TypeOf(init); t.Kind == sig.Array {
			return t.Len // of a string
		}
		return -1
	}
	if list.Designated || slices.ContainsFunc(list.Elems, func(e syntax.Expr) bool { return !c.fills(e, elem) }) {
		return -1
	}
	return len(list.Elems)
}

// fills reports whether a checked element of a list initializes one whole t. Without inner braces it may
// initialize only t's first part.
func (c *checker) fills(e syntax.Expr, t *Type) bool {
	if _, braces := e.(*syntax.InitList); braces {
		return true
	}
	have := c.TypeOf(e)
	if t.IsNumber() {
		return have.IsNumber()
	}
	return t.Kind == sig.Pointer || t.Kind != sig.Array && Identical(have, t)
}

func typedefOf(d Declared) *Type {
	t := *d.Type
	t.spelling = t.Spelling()
	if t.Kind != sig.Image {
		t.name = d.Name
	}
	t.align, t.Err = cmp.Or(d.attributes.align, t.align), cmp.Or(t.Err, d.Err)
	// Clang looks through typedefs until it has shed every qualifier.
	qualified := t.Const || t.Volatile || t.Restrict || t.Space >= Global
	switch {
	case t.Kind == sig.Pointer, t.Kind == sig.Pipe:
	case !qualified || t.Kind == sig.Array:
		t.spelling, t.hidden = d.Name, ""
	case t.hidden != "":
		t.spelling = t.hidden
	}
	return &t
}

// specifiers returns what a declaration's declarators start from.
func (c *checker) specifiers(s *syntax.Specifiers) Declared {
	d := Declared{At: s.Start}
	c.addAttributes(&d.attributes, s.Attributes)
	var q Qualifiers
	var access sig.Access
	var pipe bool
	var basic basicWords
	named := 0
	for _, w := range s.Words {
		switch w.Class {
		case syntax.Qualifier, syntax.Space:
			q.addWord(w)
		case syntax.Access:
			_ = access.UnmarshalText([]byte(syntax.Bare(w.Text))) // the class holds only those words
		case syntax.Pipe:
			pipe = true
		case syntax.Basic:
			basic.add(w)
		case syntax.Name:
			d.Type = c.namedType(w)
			named++
		}
	}
	if s.Tagged != nil {
		d.Type = c.tagged(s.Tagged)
		named++
	}
	if s.Typeof != nil {
		d.Type = c.typeof(s.Typeof)
		named++
	}
	if basic.any {
		d.Type = c.basicType(basic, s.Start)
		named++
	}
	if named != 1 {
		d.Type = c.unknown(errorAt(s.Start, "a declaration needs exactly one type"))
	}
	d.Type = d.Type.with(q)
	if pipe {
		elem := d.Type
		d.Type = c.limit(madeOf(sig.Pipe, elem), s.Start)
		d.Type.name, d.Type.spelling = "pipe "+elem.Name(), elem.Spelling()
	}
	if access != sig.NoAccess {
		t := *d.Type
		t.Access, d.Type = access, &t
	}
	return d
}

// unknown returns the type for one that isn't understood, which is a problem.
func (c *checker) unknown(err *syntax.Error) *Type {
	c.note(err.At, err.Msg)
	return &Type{Err: err}
}

// limit returns t, unless that is nested too deeply.
func (c *checker) limit(t *Type, at int) *Type {
	if t.depth > maxNesting {
		return &Type{Err: errorAt(at, "a type is nested more than %d deep", maxNesting)}
	}
	return t
}

func (q *Qualifiers) addWord(w syntax.Word) {
	switch word := syntax.Bare(w.Text); word {
	case "const":
		q.Const = true
	case "volatile":
		q.Volatile = true
	case "restrict":
		q.Restrict = true
	default:
		q.Space = max(q.Space, Space(slices.Index(spaceNames[:], word)))
	}
}

// basicWords collects int, unsigned and the other words of a basic type, which may come in any order.
type basicWords struct {
	any, signed, unsigned bool
	name                  string
	extra                 syntax.Word // one that doesn't go with name
}

func (b *basicWords) add(w syntax.Word) {
	b.any = true
	switch {
	case w.Text == "unsigned":
		b.unsigned = true
	case syntax.Bare(w.Text) == "signed":
		b.signed = true
	case b.name == "" || b.name == "int":
		b.name = w.Text
	case w.Text != "int":
		b.extra = w
	}
}

func (c *checker) basicType(b basicWords, at int) *Type {
	name := cmp.Or(b.name, "int")
	switch {
	case name == "long" && b.extra.Text == "long":
		return longLong(!b.unsigned, b.extra.At)
	case b.extra.Text != "":
		return c.unknown(errorAt(b.extra.At, "OpenCL C has no type %s %s", name, b.extra.Text))
	case name == "_Bool":
		name = "bool"
	}
	var hidden string
	switch {
	case b.unsigned:
		name, hidden = "u"+name, "unsigned "+name
	case b.signed && name == "char":
		hidden = "signed char"
	default:
		return builtinTypes[name]
	}
	if builtinTypes[name] == nil {
		return c.unknown(errorAt(at, "OpenCL C has no type %s", hidden))
	}
	t := *builtinTypes[name]
	t.hidden = hidden
	return &t
}

func (c *checker) namedType(w syntax.Word) *Type {
	if o := c.names[w.Text]; o != nil && o.Kind == Typedef {
		c.objects[w.At] = o
		c.noteIfObscure(o, w.At)
		return o.Type
	}
	if t := builtinTypes[w.Text]; t != nil {
		return t
	}
	return c.unknown(errorAt(w.At, "unknown type name %s", w.Text))
}

func (c *checker) noteIfObscure(o *Object, at int) {
	if o.obscure {
		c.note(at, o.Name+", whose declaration isn't understood,")
	}
}

func (c *checker) typeof(operand syntax.Node) *Type {
	t := *c.operandType(operand)
	if e, ok := operand.(syntax.Expr); ok {
		t.Inferred, t.plain = true, nil
		t.Err = cmp.Or(t.Err, c.measurable(e))
	}
	return &t
}

// operandType checks a type's name, or an expression that isn't evaluated.
func (c *checker) operandType(operand syntax.Node) *Type {
	if name, ok := operand.(*syntax.TypeName); ok {
		return c.typeName(name)
	}
	varying := c.varying
	var t *Type
	c.isFixed(func() { t = c.expr(operand.(syntax.Expr)) })
	c.varying = varying
	return t
}

func (c *checker) typeName(name *syntax.TypeName) *Type {
	t := c.declarator(c.specifiers(name.Specs), name.Declarator).Type
	c.types[name.Start] = t
	return t
}

// declarator applies a declarator to what its specifiers mean.
func (c *checker) declarator(d Declared, declarator *syntax.Declarator) Declared {
	for part := declarator; part != nil; part = part.Inner {
		c.addAttributes(&d.attributes, part.Attributes)
		d.Type = c.derive(d.Type, part)
		if part.Inner != nil && d.Type.hidden != "" {
			t := *d.Type
			t.spelling, d.Type = t.hidden, &t
		}
		if part.Name != nil {
			d.Name, d.At = part.Name.Name, part.Name.At
		}
	}
	d.Type = d.attributes.retype(d.Type, d.At)
	d.WorkGroupSize, d.Err = d.attributes.workGroupSize, d.attributes.err
	if declarator.Width != nil {
		d.Type = &Type{Err: errorAt(declarator.End, "OpenCL C has no bit-fields")}
	}
	return d
}

// derive applies one level of a declarator.
func (c *checker) derive(t *Type, d *syntax.Declarator) *Type {
	for _, p := range d.Pointers {
		if p.Block {
			c.note(p.At, "a block")
		}
		var q Qualifiers
		for _, w := range p.Qualifiers {
			q.addWord(w)
		}
		t = c.limit(PointerTo(t), p.At).with(q)
	}
	for _, size := range slices.Backward(d.Sizes) {
		length, err := c.length(size, d)
		t = c.limit(arrayOf(t, length), size.At)
		t.Bracket = size.At
		// In a parameter, a qualifier between the brackets belongs to the pointer that it becomes.
		t.Restrict, t.Err = size.Restrict, cmp.Or(t.Err, err)
	}
	if d.Params != nil {
		t = c.limit(&Type{Kind: sig.Opaque, Func: c.signature(t, d.Params), Err: t.Err, depth: t.depth + 1}, d.Params.Start)
	}
	return t
}

// length returns what stands between an array's brackets, or -1.
func (c *checker) length(size syntax.Size, d *syntax.Declarator) (int, *syntax.Error) {
	if size.Len == nil {
		return -1, nil
	}
	if !c.isFixed(func() { c.expr(size.Len) }) {
		if c.variable == nil {
			c.variable = make(map[*syntax.Declarator]bool)
		}
		c.variable[d] = true
		c.note(size.At, "an array of variable length")
	}
	return c.count(size.Len)
}

// count evaluates a checked constant that gives a size. It returns -1 with an error.
func (c *checker) count(e syntax.Expr) (int, *syntax.Error) {
	v, err := c.Constant(e)
	if err == nil && (v.N < 0 || v.N > maxTypeSize) {
		err = errorAt(e.Tokens().Start, "the size %d is out of range", v.N)
	}
	if err != nil {
		return -1, err
	}
	return int(v.N), nil
}

func (c *checker) signature(result *Type, params *syntax.Params) *Signature {
	s := &Signature{Result: result, Params: make([]*Object, 0, len(params.List)), Ellipsis: params.Ellipsis}
	c.open()
	for _, param := range params.List {
		d := c.declarator(c.specifiers(param.Specs), param.Declarators[0])
		if d.Type.Kind == sig.Void && d.Name == "" && len(params.List) == 1 {
			break
		}
		o := &Object{Kind: Variable, Name: d.Name, At: d.At, Type: d.Type}
		if array := d.Type; array.Kind == sig.Array {
			o.Type = PointerTo(array.Elem)
			o.Type.Restrict, o.Type.Err = array.Restrict, array.Err
		}
		c.enter(o)
		s.Params = append(s.Params, o)
	}
	s.scope = slices.Clone(c.close())
	return s
}

// convert casts an integer constant to a type.
func convert(v cpp.Value, t *Type, at int) (cpp.Value, *syntax.Error) {
	switch {
	case t.Err != nil:
		return v, t.Err
	case !t.IsInteger() || t.Size == 0:
		return v, errorAt(at, "a cast to %s in an integer constant", t.Name())
	case t.Kind == sig.Bool:
		return truth(v.N != 0), nil
	}
	return v.Convert(t.Size, !t.Signed), nil
}
