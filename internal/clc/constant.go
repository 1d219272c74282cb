package clc

import (
	"github.com/oclrun/oclrun/internal/cbody"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	. "github.com/oclrun/oclrun/internal/clc/sig"
)

// attributes are those that matter to a layout or a launch. Any other is passed over.
type attributes struct {
	packed                bool
	align                 int
	vectorLen, vectorSize int
	workGroupSize         [3]int
}

// readAttributes reads all the attributes that start at token i.
func (r *reader) readAttributes(a *attributes, i int) {
	for ; cbody.Classify(r.toks[i].Text) == cbody.Attribute; i = r.afterOperand(i) {
		r.readAttribute(a, i)
	}
}

// readAttribute reads one __attribute__((...)) or _Alignas(...).
func (r *reader) readAttribute(a *attributes, at int) {
	end := r.afterOperand(at)
	switch word := r.toks[at].Text; {
	case cbody.Bare(word) == "asm":
		return
	case end < at+4:
		r.unexpected(at + 1)
	case word == "_Alignas" && r.startsType(at+2):
		t := r.operandType(at+1, end)
		a.align = max(a.align, r.complete(&t, true, at).Align)
		return
	case word == "_Alignas":
		a.align = max(a.align, r.alignment(at+2, end-1))
		return
	}
	for i := at + 3; i < end-2; i = r.afterOperand(i) {
		args, argsEnd := i+2, r.afterOperand(i)-1
		switch name := cbody.Bare(r.toks[i].Text); name {
		case "packed":
			a.packed = true
		case "aligned":
			if args >= argsEnd {
				a.align = max(a.align, 16)
			} else {
				a.align = max(a.align, r.alignment(args, argsEnd))
			}
		case "ext_vector_type":
			a.vectorLen = r.count(args, argsEnd)
		case "vector_size":
			a.vectorSize = r.count(args, argsEnd)
		case "reqd_work_group_size":
			for dim := range a.workGroupSize {
				next := args
				for next < argsEnd && (dim == 2 || r.toks[next].Text != ",") {
					next = r.after(next)
				}
				if next <= args {
					r.fail(i, "reqd_work_group_size needs three sizes")
				}
				a.workGroupSize[dim], args = r.count(args, next), next+1
			}
		case "mode", "address_space", "ms_struct", "opencl_global", "opencl_local", "opencl_constant":
			r.fail(i, "the attribute %s is not supported", name)
		}
	}
}

func (r *reader) alignment(start, end int) int {
	n := r.count(start, end)
	if n&(n-1) != 0 {
		r.fail(start, "the alignment %d is not a power of two", n)
	}
	return n
}

// count evaluates a constant that gives a size.
func (r *reader) count(start, end int) int {
	v := r.constant(start, end)
	if v.N < 0 || v.N > maxTypeSize {
		r.fail(start, "the size %d is out of range", v.N)
	}
	return int(v.N)
}

// constant evaluates the integer constant expression in tokens [start, end).
func (r *reader) constant(start, end int) cpp.Value {
	if start >= end {
		r.fail(end, "expected a constant")
	}
	e := cpp.Evaluator{Tokens: r.toks[start:end]}
	e.Operand = func(e *cpp.Evaluator) (cpp.Value, bool) { return r.operand(e, start) }
	v, err := e.Eval()
	if err != nil {
		r.fail(start+e.Next, "%v", err)
	}
	return v
}

// operand evaluates the operands that need declarations. The evaluator's tokens begin at base.
func (r *reader) operand(e *cpp.Evaluator, base int) (cpp.Value, bool) {
	at := base + e.Next
	word := r.toks[at].Text
	switch {
	case word == "(" && r.startsType(at+1):
		t := r.operandType(at, r.after(at))
		e.Next = r.after(at) - base
		return r.cast(e.Unary(), t, at), true
	case r.toks[at].Kind != cpp.Ident:
		return cpp.Value{}, false
	case word == "sizeof", word == "vec_step", word == "_Alignof", cbody.Bare(word) == "alignof":
		if e.Next+1 == len(e.Tokens) {
			r.unexpected(at + 1)
		}
		t := r.operandType(at+1, r.after(at+1))
		e.Next = r.after(at+1) - base
		return measure(word, r.complete(&t, true, at).Type), true
	}
	e.Next++
	return r.namedConstant(at), true
}

func measure(operator string, t *Type) cpp.Value {
	switch {
	case operator == "sizeof":
		return cpp.Value{N: int64(t.Size), Long: true, Unsigned: true}
	case operator != "vec_step":
		return cpp.Value{N: int64(t.Align), Long: true, Unsigned: true}
	case t.Kind == Vector:
		return cpp.Value{N: int64(t.Size / t.Elem.Size)}
	}
	return cpp.Value{N: 1}
}

func (r *reader) namedConstant(at int) cpp.Value {
	name := r.toks[at].Text
	switch s := r.names[name]; {
	case s != nil && s.err != nil:
		panic(s.err)
	case s != nil && s.constant:
		return s.value
	case s != nil:
	case name == "true":
		return cpp.Value{N: 1}
	case name == "false":
		return cpp.Value{}
	default:
		if v, ok := cpp.Limit(name); ok {
			return v
		}
	}
	panic(r.errorAt(at, "%s is not a known integer constant", name))
}

func isInteger(t ctype) bool {
	return t.kind == Int || t.kind == Uint || t.kind == Bool || t.kind == SizeT
}

func (r *reader) cast(v cpp.Value, t ctype, at int) cpp.Value {
	if !isInteger(t) {
		r.fail(at, "a cast to %s in an integer constant", t.name)
	}
	switch l := r.complete(&t, true, at); {
	case l.Kind == Bool && v.N != 0:
		return cpp.Value{N: 1}
	case l.Kind == SizeT:
		return v.Convert(l.Size, !t.signed)
	default:
		return v.Convert(l.Size, l.Kind == Uint)
	}
}

func (r *reader) startsType(at int) bool {
	word := r.toks[at].Text
	if s := r.names[word]; s != nil {
		return s.typedef
	}
	_, builtin := builtinType(word)
	return builtin || cbody.Classify(word) != cbody.Name
}

// operandType returns the type of what sizeof or typeof is applied to: a type name in parentheses, or a
// variable, perhaps with subscripts.
func (r *reader) operandType(start, end int) ctype {
	if r.depth++; r.depth > maxNesting {
		r.fail(start, "a declaration is nested more than %d deep", maxNesting)
	}
	defer func() { r.depth-- }()
	if start < end && r.toks[start].Text == "(" {
		if start, end = start+1, end-1; r.startsType(start) {
			parsed := r.parse(start, end)
			return r.declare(r.specifiers(parsed.Specs, parsed.Body), &parsed.Declarators[0]).typ
		}
	}
	s := r.names[r.toks[start].Text]
	if s == nil || s.typ.kind == Invalid {
		r.fail(start, "only a type or a variable can be measured here")
	}
	t := s.typ
	for i := start + 1; i < end; i = r.after(i) {
		if r.toks[i].Text != "[" || t.kind != Array {
			r.unexpected(i)
		}
		t = *t.elem
	}
	return t
}
