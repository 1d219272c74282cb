// Package types gives meaning to a syntax tree: an object to every name, and a type to every expression.
// The tree stays as it is; the facts are in tables beside it.
//
// It is no compiler, and doesn't look for mistakes. What it can't work out has the type Unknown, and what
// might hide an effect, such as inline assembly or a name that it doesn't know, is a function's Problem.
//
// Types are those of a device with 64-bit addresses and double. A type that is known is the one that every
// compiler gives, if it takes the source; where they may differ, the type is Unknown or its Size is 0.
package types

import (
	"cmp"
	"fmt"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// maxOverloads bounds the functions of one name.
const maxOverloads = 256

// A Unit is a file whose declarations are checked. Functions' bodies are checked on request, so it is not
// safe for concurrent use.
type Unit struct {
	File *syntax.File
	// Externals has an entry for each of the file's.
	Externals []External

	checker
}

// An External is the meaning of a declaration at file scope.
type External struct {
	*syntax.External
	// Declared has an entry for each declarator. It is nil if the syntax isn't understood.
	Declared []Declared
	// Func is the function that it defines, unless there is a Problem.
	Func *Func
	// Problem is the first thing in it that the analysis can't see through.
	Problem *syntax.Error
}

// Declared is the meaning of one declarator.
type Declared struct {
	Name string
	At   int
	Type *Type
	// WorkGroupSize is the attribute reqd_work_group_size, or zeros.
	WorkGroupSize [3]int
	// Err says what is wrong with an attribute.
	Err *syntax.Error

	attributes attributes
}

// A Body is a function's checked body.
type Body struct {
	Block *syntax.Block
	// Problem is the first thing in it that the analysis can't see through.
	Problem *syntax.Error
}

// checker is the state of checking. It goes on after a problem, so that the rest still gets its types.
type checker struct {
	file *syntax.File
	scopes
	packing []packChange
	foreign *syntax.Error // see foreignPart

	// The tables are indexed by token.
	types    []*Type
	objects  []*Object
	variable map[*syntax.Declarator]bool // those that have a variable length

	problem *syntax.Error // the first in the current declaration or body
	fn      *Func         // whose body is being checked
	targets targets
	varying int // counts operands that have no value before the program runs
}

// Check checks the declarations at file scope.
func Check(file *syntax.File) *Unit {
	tokens := len(file.Src.Tokens)
	u := &Unit{File: file, Externals: make([]External, len(file.Externals))}
	u.checker = checker{file: file, packing: packChanges(file.Src), types: make([]*Type, tokens), objects: make([]*Object, tokens)}
	u.foreign = foreignPart(file)
	u.names = make(map[string]*Object)
	for i, e := range file.Externals {
		u.Externals[i] = u.external(e)
	}
	return u
}

// Body parses and checks the body of a function that has one, once.
func (u *Unit) Body(fn *Func) *Body {
	if fn.body == nil {
		fn.body = u.body(fn)
	}
	return fn.body
}

// BodyOf is Body for any definition, even one whose declaration isn't understood.
func (u *Unit) BodyOf(e *External) *Body {
	if e.Func != nil {
		return u.Body(e.Func)
	}
	fn := &Func{Def: e.External, Type: &Type{Func: &Signature{Result: Unknown}}}
	if len(e.Declared) > 0 && e.Declared[0].Type.Func != nil {
		fn.Type = e.Declared[0].Type
	}
	return u.body(fn)
}

// TypeOf returns the type of a checked expression. That of an lvalue has its qualifiers and address space.
func (c *checker) TypeOf(e syntax.Expr) *Type { return cmp.Or(c.types[e.Key()], Unknown) }

// ObjectOf returns what a name means where it stands. It is nil for a function that isn't declared.
func (c *checker) ObjectOf(name *syntax.Ident) *Object { return c.objects[name.At] }

// ObjectAt returns what the token at an index means, or nil. It also knows the names in a statement or an
// expression that isn't understood, as far as they were declared before it.
func (c *checker) ObjectAt(at int) *Object { return c.objects[at] }

// TypedefOf returns the source's typedef that a specifier names, or nil.
func (c *checker) TypedefOf(word syntax.Word) *Object { return c.objects[word.At] }

// HasVariableLength reports whether one of a declarator's own sizes isn't known before the program runs.
func (c *checker) HasVariableLength(d *syntax.Declarator) bool { return c.variable[d] }

// Lookup returns what a name means at the end of the file, or nil.
func (u *Unit) Lookup(name string) *Object { return u.names[name] }

func errorAt(at int, format string, args ...any) *syntax.Error {
	return &syntax.Error{At: at, Msg: fmt.Sprintf(format, args...)}
}

// note records a problem, unless an earlier one stands.
func (c *checker) note(at int, what string) {
	if c.problem == nil {
		c.problem = &syntax.Error{At: at, Msg: what}
	}
}

// skip notes a part that isn't understood, and looks its names up.
func (c *checker) skip(s syntax.Span, err *syntax.Error) {
	c.note(err.At, err.Msg)
	for _, at := range c.file.Names(s) {
		c.objects[at] = c.names[c.file.Text(at)]
	}
}

func (c *checker) external(e *syntax.External) External {
	checked := External{External: e, Problem: e.Err}
	if e.Err != nil {
		c.blame(e)
		return checked
	}
	c.problem = nil
	if len(e.Decl.Specs.Words) == 0 && c.file.Text(e.Start) == "_Static_assert" {
		return checked
	}
	checked.Declared = c.declaration(e.Decl)
	var fn *Func
	for i, d := range checked.Declared {
		if d.Type.Func != nil && d.Name != "" && !e.Typedef {
			fn = c.declareFunction(d, e)
		}
		if name := e.Decl.Declarators[i].Ident(); name != nil && c.problem != nil {
			c.objects[name.At].obscure = true
		}
	}
	if checked.Problem = c.problem; c.problem == nil && !e.Body.Empty() {
		checked.Func = fn
	}
	return checked
}

// blame enters what a declaration that isn't understood may have declared.
func (c *checker) blame(e *syntax.External) {
	// Any name here may be the one that it declares, and must not pass for a built-in function.
	for _, at := range c.file.Names(e.Span) {
		name := c.file.Text(at)
		if o := c.names[name]; o != nil && o.Kind == Function {
			o.obscure = true
		} else if o == nil && builtinTypes[name] == nil {
			c.declare(&Object{Kind: Obscure, Name: name, At: at, Type: Unknown, obscure: true})
		}
	}
	if at := c.file.TypedefName(e); at >= 0 {
		c.declare(&Object{Kind: Typedef, Name: c.file.Text(at), At: at, Type: &Type{Err: e.Err}, obscure: true})
	}
	// A pointer to a struct that isn't understood must not pass for one to an incomplete struct.
	for _, at := range c.file.DefinedTags(e.Span) {
		if r := c.record(c.file.Text(at), true); !r.defined {
			r.err = e.Err
		}
	}
}

// declareFunction adds a prototype or a definition to the functions of its name.
func (c *checker) declareFunction(d Declared, e *syntax.External) *Func {
	o := c.names[d.Name]
	if o == nil || o.Kind != Function {
		o = &Object{Kind: Function, Name: d.Name, At: d.At, Type: d.Type, obscure: o != nil && o.Kind == Obscure}
		c.declare(o)
	}
	c.objects[d.At], c.types[d.At] = o, d.Type
	o.Overloaded = o.Overloaded || d.attributes.overloadable
	defines := !e.Body.Empty()
	fn := o.overloadFor(d.Type.Func, defines)
	switch {
	case fn == nil && len(o.Overloads) == maxOverloads:
		c.note(d.At, "too many overloads")
		return nil
	case fn == nil:
		fn = &Func{Name: d.Name, At: d.At, Type: d.Type}
		o.Overloads = append(o.Overloads, fn)
	case defines && fn.Def != nil:
		c.note(d.At, "a second definition")
		return nil
	}
	if defines {
		fn.Def, fn.Type = e, d.Type
	}
	return fn
}

// overloadFor returns the earlier function that a declaration may belong to, or nil.
func (o *Object) overloadFor(s *Signature, defines bool) *Func {
	for _, fn := range o.Overloads {
		if !o.Overloaded || sameParams(fn.Type.Func, s) && (fn.Def == nil || !defines) {
			return fn
		}
	}
	return nil
}

func sameParams(a, b *Signature) bool {
	if len(a.Params) != len(b.Params) {
		return false
	}
	for i, param := range a.Params {
		if !sameParam(param.Type, b.Params[i].Type) {
			return false
		}
	}
	return true
}

func sameParam(a, b *Type) bool {
	if a.Kind == sig.Image && cmp.Or(a.Access, sig.ReadOnly) != cmp.Or(b.Access, sig.ReadOnly) {
		return false
	}
	return Identical(a, b) && (a.Kind != sig.Pointer || a.Elem.Space == b.Elem.Space)
}
