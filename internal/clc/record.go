package clc

import (
	"math"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	. "github.com/oclrun/oclrun/internal/clc/sig"
)

func (r *reader) tagged(tag string) *record {
	rec := r.tags[tag]
	if rec == nil {
		if rec = new(record); r.tags == nil {
			r.tags = make(map[string]*record)
		}
		r.tags[tag] = rec
	}
	return rec
}

// recordType reads the struct, union or enum whose keyword is at start. Its tag, if any, is at tag.
func (r *reader) recordType(start, tag int, b *body) ctype {
	keyword := r.toks[start].Text
	t := ctype{kind: Struct, name: keyword}
	switch {
	case r.toks[tag].Kind == cpp.Ident:
		t.name, t.record = keyword+" "+r.toks[tag].Text, r.tagged(r.toks[tag].Text)
	case b == nil:
		r.unexpected(tag)
	default:
		t.record = new(record)
	}
	t.spelling = t.name
	rec := t.record
	if rec.layout.Type == nil {
		r.readAttributes(&rec.attributes, start+1)
	} else if b != nil {
		r.fail(tag, "%s is defined twice", t.name)
	}
	switch keyword {
	case "enum":
		if t.kind = Int; b != nil {
			r.defineEnum(rec, b)
		}
	case "union":
		t.kind = Union
		fallthrough
	default:
		if b != nil {
			r.defineStruct(rec, t.kind, b, start)
		}
	}
	return t
}

// trailingAttributes reads those directly after the closing brace, which belong to the type itself.
func (r *reader) trailingAttributes(rec *record, b *body) {
	if present(b.Specs) {
		r.readAttributes(&rec.attributes, b.Specs.Pos.Offset)
	}
}

func (r *reader) defineStruct(rec *record, kind Kind, b *body, at int) {
	pack := r.packing(at)
	var members []declared
	for i := range b.Members {
		m := &b.Members[i]
		specs := r.specifiers(m.Specs, m.Body)
		for k := range m.Declarators {
			if d := r.declare(specs, &m.Declarators[k]); d.name != "" || d.anonymous && d.typ.kind != Int {
				if d.name == "" && (d.packed || d.align > 0) { // NVIDIA's ignores it, PoCL's doesn't
					r.fail(d.at, "compilers disagree on an attribute before an anonymous member; put it after struct or union")
				}
				members = append(members, d)
			}
		}
	}
	r.trailingAttributes(rec, b)

	l := layout{&Type{Kind: kind, Align: max(rec.align, 1)}, 1, 1}
	for i := range members {
		m := &members[i]
		field := r.complete(&m.typ, true, m.at)
		align := field.Align
		if rec.packed || m.packed {
			align = 1
		}
		if align = max(align, m.align); pack > 0 {
			align = min(align, pack)
		}
		var offset int64
		if kind == Struct {
			offset = roundUp(int64(l.Size), align)
		}
		l.Size, l.Align = max(l.Size, r.checkSize(offset+int64(field.Size), m.at)), max(l.Align, align)
		l.Fields = append(l.Fields, Field{Name: m.name, Type: field.Type, Offset: int(offset), Pos: r.position(m.at)})
		switch l.nodes, l.depth = l.nodes+field.nodes, max(l.depth, field.depth+1); {
		case l.nodes > maxTypeNodes:
			r.fail(m.at, "a type has more than %d parts", maxTypeNodes)
		case l.depth > maxNesting:
			r.fail(m.at, "a type is nested more than %d deep", maxNesting)
		}
	}
	l.Size = r.checkSize(roundUp(int64(l.Size), l.Align), at)
	rec.layout = l
}

func (r *reader) defineEnum(rec *record, b *body) {
	var lowest int64
	var highest uint64
	var wide []*symbol
	v := cpp.Value{N: -1}
	for _, e := range b.Enumerators {
		var d declared
		if r.readTail(&d, e.Tail); d.initializer[1] != 0 {
			v = r.constant(d.initializer[0], d.initializer[1])
		} else {
			v.N, v.Long = v.N+1, true
		}
		negative := v.N < 0 && !v.Unsigned
		if negative {
			lowest = min(lowest, v.N)
		} else {
			highest = max(highest, uint64(v.N))
		}
		s := &symbol{constant: true, value: v}
		if negative && v.N >= math.MinInt32 || uint64(v.N) <= math.MaxInt32 {
			s.value = cpp.Value{N: v.N}
		} else {
			wide = append(wide, s)
		}
		r.define(r.toks[e.Name.Pos.Offset].Text, s)
	}
	r.trailingAttributes(rec, b)

	t := &Type{Kind: Uint, Size: 4, Enum: true}
	sign := 0
	if lowest < 0 {
		t.Kind, sign = Int, 1
	}
	if rec.packed {
		t.Size = 1
	}
	for t.Size < 8 && (highest>>(8*t.Size-sign) != 0 || lowest < -1<<(8*t.Size-1)) {
		t.Size *= 2
	}
	if t.Align = t.Size; rec.align > 0 {
		t.Align = rec.align
	}
	for _, s := range wide {
		s.value = s.value.Convert(t.Size, t.Kind == Uint)
	}
	rec.layout = layout{t, 1, 1}
}

// packState follows #pragma pack.
type packState struct {
	next  int // the first pragma that hasn't been obeyed
	value int
	stack []savedPack
}

type savedPack struct {
	label string
	value int
}

// packing returns the greatest alignment that #pragma pack allows at a token, or 0. Tokens come in order.
func (r *reader) packing(at int) int {
	s := &r.pack
	for ; s.next < len(r.src.Pragmas) && r.src.Pragmas[s.next].Before <= at; s.next++ {
		if args := r.src.Pragmas[s.next].Args; args[0].Text == "pack" && len(args) >= 3 {
			s.obey(args[2 : len(args)-1])
		}
	}
	return s.value
}

func (s *packState) obey(args []cpp.Token) {
	var action, label string
	value := -1
	for i, t := range args {
		switch {
		case t.Kind == cpp.Number:
			v, err := (&cpp.Evaluator{Tokens: args[i : i+1]}).Eval()
			if err != nil || v.N < 0 || v.N > 16 || v.N&(v.N-1) != 0 {
				return // compilers warn, and ignore it
			}
			value = int(v.N)
		case t.Kind == cpp.Ident && i == 0:
			action = t.Text
		case t.Kind == cpp.Ident:
			label = t.Text
		}
	}
	switch action {
	case "":
		s.value = 0
	case "push":
		s.stack = append(s.stack, savedPack{label, s.value})
	case "pop":
		for i := len(s.stack) - 1; i >= max(len(s.stack)-maxNesting, 0); i-- {
			if label == "" || s.stack[i].label == label {
				s.value, s.stack = s.stack[i].value, s.stack[:i]
				break
			}
		}
	default:
		return
	}
	if value >= 0 {
		s.value = value
	}
}
