package types

import (
	"cmp"
	"math"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// A Record is a struct, union or enum.
type Record struct {
	// Fields are the members in order. An anonymous struct or union is one without a name.
	Fields []Field

	attributes
	defined bool
	end     int    // the token from which it is complete
	layout  Layout // unless there is an err
	byName  map[string]Field
}

// A Field is a member. Its Offset holds only if the struct has a layout.
type Field struct {
	Name   string
	Type   *Type
	Offset int
}

// Field finds a member by its name, also inside anonymous ones. Its offset counts from r's start.
func (r *Record) Field(name string) (Field, bool) {
	if r.byName == nil && r.defined {
		r.byName = make(map[string]Field, len(r.Fields))
		r.addFields(r.byName, 0)
	}
	f, ok := r.byName[name]
	return f, ok
}

func (r *Record) addFields(to map[string]Field, offset int) {
	for _, f := range r.Fields {
		f.Offset += offset
		if f.Name == "" {
			f.Type.Record.addFields(to, f.Offset)
		} else {
			to[f.Name] = f
		}
	}
}

// record returns what a tag stands for. One that is being defined hides any of an outer scope.
func (c *checker) record(name string, defines bool) *Record {
	o := c.names["#"+name]
	if o == nil || defines && o.level != len(c.starts) {
		o = &Object{Kind: tag, Name: "#" + name, Type: &Type{Record: new(Record)}}
		c.declare(o)
	}
	return o.Type.Record
}

func (c *checker) tagged(s *syntax.Tagged) *Type {
	t := &Type{Kind: sig.Struct, name: s.Keyword}
	if s.Tag != nil {
		t.name, t.Record = s.Keyword+" "+s.Tag.Name, c.record(s.Tag.Name, s.Defined)
	} else {
		t.Record = new(Record)
	}
	r := t.Record
	if r.defined && s.Defined {
		return c.unknown(errorAt(s.Tag.At, "%s is defined twice", t.name))
	}
	if !r.defined {
		c.addAttributes(&r.attributes, s.Attributes)
	}
	switch s.Keyword {
	case "enum":
		t.Kind = sig.Int
		if s.Defined {
			c.defineEnum(r, s)
		}
		if r.err == nil && r.defined && r.layout.Enum {
			t.Kind, t.Size, t.Signed = r.layout.Kind, r.layout.Size, r.layout.Kind == sig.Int
		}
		return t
	case "union":
		t.Kind = sig.Union
	}
	if s.Defined {
		c.defineStruct(r, t.Kind, s)
	}
	return t
}

func (c *checker) defineStruct(r *Record, kind sig.Kind, s *syntax.Tagged) {
	var members []Declared
	for _, decl := range s.Members {
		base := c.specifiers(decl.Specs)
		if decl.Specs.Has("static") || decl.Specs.Has("typedef") {
			r.err = cmp.Or(r.err, errorAt(decl.Start, "OpenCL C has no static or typedef members"))
		}
		anonymous := decl.Specs.Tagged != nil && decl.Specs.Tagged.Tag == nil
		for _, declarator := range decl.Declarators {
			d := c.declarator(base, declarator)
			r.err = cmp.Or(r.err, d.Err)
			if d.Name == "" && (!anonymous || d.Type.Kind != sig.Struct && d.Type.Kind != sig.Union) {
				r.err = cmp.Or(r.err, d.Type.Err)
				continue
			}
			if d.Name == "" && (d.attributes.packed || d.attributes.align > 0) { // NVIDIA's ignores it, PoCL's doesn't
				r.err = cmp.Or(r.err, errorAt(d.At, "compilers disagree on an attribute before an anonymous member; put it after struct or union"))
			}
			if d.Name != "" {
				c.types[d.At] = d.Type
			}
			members = append(members, d)
		}
	}
	r.Fields = make([]Field, len(members))
	for i, m := range members {
		r.Fields[i] = Field{Name: m.Name, Type: m.Type}
	}
	if len(members) == 0 && c.foreign != nil {
		r.err = cmp.Or(r.err, errorAt(s.Start, "C and C++ disagree on the size of an empty struct"))
	}
	if p := unknownLayoutAt(c.packing, s.End-1); p != nil {
		r.err = cmp.Or(r.err, errorAt(s.Start, "the layout follows %q, which is not supported; use #pragma pack(N) or attributes", p.String()))
	}
	if r.err == nil {
		r.layout, r.err = c.layOut(r, kind, members, s.Start)
	}
	r.defined, r.end = true, s.End-1
}

func (c *checker) defineEnum(r *Record, s *syntax.Tagged) {
	var lowest int64
	var highest uint64
	var wide []*Object
	var unknown *syntax.Error // why the latest value isn't known
	v := cpp.Value{N: -1}
	for _, e := range s.Enumerators {
		if e.Value != nil {
			c.operandType(e.Value)
			v, unknown = c.Constant(e.Value)
		} else {
			v.N, v.Long = v.N+1, true
		}
		r.err = cmp.Or(r.err, unknown)
		o := &Object{Kind: Enumerator, Name: e.Name.Name, At: e.Name.At, Type: Int, Init: e.Value, Value: cpp.Value{N: v.N}, HasValue: unknown == nil, err: unknown}
		negative := v.N < 0 && !v.Unsigned
		if negative {
			lowest = min(lowest, v.N)
		} else {
			highest = max(highest, uint64(v.N))
		}
		if negative && v.N < math.MinInt32 || !negative && uint64(v.N) > math.MaxInt32 {
			o.Type, o.Value = typeOfValue(v), v
			wide = append(wide, o)
		}
		c.enter(o)
	}
	t := enumType(lowest, highest, r.packed)
	t.Align = cmp.Or(r.align, t.Size)
	for _, o := range wide { // those that no int holds have the enum's own type
		o.Value = o.Value.Convert(t.Size, t.Kind == sig.Uint)
		o.Type = typeOfValue(o.Value)
	}
	r.layout, r.defined, r.end = Layout{t, 1, 1}, true, s.End-1
}

// enumType returns the integer that compilers choose for an enum's range.
func enumType(lowest int64, highest uint64, packed bool) *sig.Type {
	t := &sig.Type{Kind: sig.Uint, Size: 4, Enum: true}
	sign := 0
	if lowest < 0 {
		t.Kind, sign = sig.Int, 1
	}
	if packed {
		t.Size = 1
	}
	for t.Size < 8 && (highest>>(8*t.Size-sign) != 0 || lowest < -1<<(8*t.Size-1)) {
		t.Size *= 2
	}
	return t
}
