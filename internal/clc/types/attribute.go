package types

import (
	"cmp"
	"strconv"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// attributes are those that matter to a type, a launch or a call. Any other is passed over.
type attributes struct {
	packed, overloadable  bool
	retyped               bool // in a way that isn't understood
	align                 int
	vectorLen, vectorSize int
	workGroupSize         [3]int
	err                   *syntax.Error
}

func (c *checker) addAttributes(to *attributes, list []*syntax.Attribute) {
	for _, a := range list {
		to.err = cmp.Or(to.err, c.addAttribute(to, a))
	}
}

func (c *checker) addAttribute(to *attributes, a *syntax.Attribute) (err *syntax.Error) {
	switch a.Name {
	case "packed":
		to.packed = true
	case "overloadable":
		to.overloadable = true
	case "aligned", "_Alignas":
		var align int
		align, err = c.alignment(a)
		to.align = max(to.align, align)
	case "ext_vector_type":
		to.vectorLen, err = c.argument(a, 0)
		to.retyped = to.retyped || err != nil
	case "vector_size":
		to.vectorSize, err = c.argument(a, 0)
		to.retyped = to.retyped || err != nil
	case "reqd_work_group_size":
		if len(a.Args) != 3 {
			return errorAt(a.Start, "reqd_work_group_size needs three sizes")
		}
		for dim := 0; dim < 3 && err == nil; dim++ {
			to.workGroupSize[dim], err = c.argument(a, dim)
		}
	case "cleanup", "alias", "weak", "weakref", "transparent_union", "asm":
		c.note(a.Start, "the attribute "+a.Name)
	case "address_space", "opencl_global", "opencl_local", "opencl_constant":
		c.note(a.Start, "the attribute "+a.Name)
		fallthrough
	case "mode", "ms_struct", "matrix_type", "neon_vector_type", "neon_polyvector_type", "scalar_storage_order":
		to.retyped = true
		return errorAt(a.Start, "the attribute %s is not supported", a.Name)
	}
	return err
}

// argument evaluates an attribute's ith argument as a size.
func (c *checker) argument(a *syntax.Attribute, i int) (int, *syntax.Error) {
	if i < len(a.Args) {
		if e, ok := a.Args[i].(syntax.Expr); ok {
			c.operandType(e)
			return c.count(e)
		}
	}
	return 0, errorAt(a.End-1, "expected a constant")
}

func (c *checker) alignment(a *syntax.Attribute) (int, *syntax.Error) {
	if len(a.Args) == 0 {
		return 16, nil
	}
	if name, ok := a.Args[0].(*syntax.TypeName); ok {
		l, err := sizedLayout(c.typeName(name), a.Start)
		if err != nil {
			return 0, err
		}
		return l.Align, nil
	}
	n, err := c.argument(a, 0)
	if err == nil && n&(n-1) != 0 {
		return 0, errorAt(a.Args[0].Tokens().Start, "the alignment %d is not a power of two", n)
	}
	return n, err
}

// retype applies the attributes that make another type of t.
func (a *attributes) retype(t *Type, at int) *Type {
	switch {
	case a.retyped:
		return &Type{Qualifiers: t.Qualifiers, Err: a.err}
	case a.vectorLen == 0 && a.vectorSize == 0:
		return t
	case t.Record != nil || t.Size == 0 || t.Kind != sig.Int && t.Kind != sig.Uint && t.Kind != sig.Float:
		return &Type{Qualifiers: t.Qualifiers, Err: cmp.Or(t.Err, errorAt(at, "a vector of %s", t.Name()))}
	}
	length := max(a.vectorLen, a.vectorSize/t.Size)
	if length < 1 || length > 1024 {
		return &Type{Qualifiers: t.Qualifiers, Err: errorAt(at, "a vector of %d elements", length)}
	}
	vector := madeOf(sig.Vector, t.Unqualified())
	vector.Len, vector.name, vector.Custom = length, t.Name()+strconv.Itoa(length), true
	return vector.with(t.Qualifiers)
}
