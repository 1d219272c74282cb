package instrument

import (
	"fmt"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// A place is an lvalue whose operands have been evaluated. Its texts have no effects.
type place struct {
	text string
	// whole is text without the components of a vector: what has an address.
	whole string
	lanes []string // which of whole's components those are
	// via is the pointer that leads to it. In a variable or a value, only its bounds and its space are set.
	via pointer
	// fleeting says that it lies in a value, which doesn't outlast the steps.
	fleeting bool
	at       int    // the token that stands for the access
	through  string // how the source spells the variable or the pointer
	// subscripts are the indices into arrays and vectors, after via's own.
	subscripts []subscript
	isPart     bool // it is an element or a member of what the variable or the pointer holds
}

type subscript struct {
	index, length string
	part          string // how the source spells what is indexed, unless that is the whole variable
}

// place evaluates the operands of an lvalue, or of a part of some value.
func (s *steps) place(e syntax.Expr) *place {
	switch e := e.(type) {
	case *syntax.Paren:
		return s.place(e.X)
	case *syntax.Ident:
		if o := s.ObjectOf(e); o != nil && o.Kind == types.Variable {
			return &place{text: e.Name, whole: e.Name, at: e.At, through: e.Name, via: pointer{"", s.boundsOfVariable(o), o.Type.Space}}
		}
	case *syntax.Unary:
		if e.Op == "*" {
			return s.target(e.X, nil, e.At)
		}
	case *syntax.Member:
		return s.member(e)
	case *syntax.Index:
		return s.element(e)
	}
	name := s.declare(valueType(s.spell(e)), s.value(e))
	return &place{text: name, whole: name, at: e.Key(), through: s.quote(e), via: pointer{bounds: anywhere}, fleeting: true}
}

// target returns the place that a pointer leads to, at an index or a nil one.
func (s *steps) target(e, index syntax.Expr, at int) *place {
	p := &place{via: s.heldPointer(e), at: at, through: s.quote(e)}
	if index != nil {
		i := s.index(index)
		p.via.text = fmt.Sprintf("(%s + %s)", p.via.text, i)
		if s.isWide(index) {
			s.wide[p.via.bounds] = append(s.wide[p.via.bounds], i)
		}
	}
	p.text = "(*" + p.via.text + ")"
	p.whole = p.text
	return p
}

func (s *steps) index(e syntax.Expr) string { return s.declare("long", s.value(e)) }

// isWide reports whether an offset may have 64 bits, and so make an address wrap around.
func (s *steps) isWide(offset syntax.Expr) bool {
	t := s.TypeOf(offset)
	return !t.IsInteger() || t.Size == 0 || t.Size > 4
}

// near returns the checks of the wide offsets that a pointer has been given.
func (s *steps) near(site int, p pointer) (checks []string) {
	for _, offset := range s.wide[p.bounds] {
		checks = append(checks, check("near", site, p.bounds, offset))
	}
	return checks
}

func (s *steps) member(e *syntax.Member) (p *place) {
	whole := s.TypeOf(e.X)
	if e.Arrow {
		p, whole = s.target(e.X, nil, e.At), whole.Value().Elem
	} else {
		p = s.place(e.X)
	}
	if whole == nil || !whole.IsKnown() && !p.fleeting {
		refuse(e.At, "a member of a type that isn't understood")
	}
	p.text += "." + e.Name
	if whole.Kind != sig.Vector {
		p.whole, p.isPart = p.text, true
	} else {
		p.selectLanes(lanesOf(e.Name, whole.Len))
	}
	return p
}

// lanesOf returns the components that a name such as zw, s3 or hi selects of a vector.
func lanesOf(name string, length int) (lanes []int) {
	half := (length + 1) / 2
	if run, ok := map[string]struct{ first, step int }{"lo": {0, 1}, "hi": {half, 1}, "even": {0, 2}, "odd": {1, 2}}[name]; ok {
		for i := range half {
			lanes = append(lanes, run.first+i*run.step)
		}
		return lanes
	}
	digits, numbered := strings.CutPrefix(strings.ToLower(name), "s")
	for _, c := range digits {
		if numbered {
			lanes = append(lanes, max(strings.IndexRune("0123456789abcdef", c), 0))
		} else {
			lanes = append(lanes, max(strings.IndexRune("xyzwrgba", c), 0)%4)
		}
	}
	return lanes
}

// selectLanes narrows the place to some of its components.
func (p *place) selectLanes(selected []int) {
	lanes := make([]string, len(selected))
	for i, lane := range selected {
		lanes[i] = fmt.Sprint(lane)
		if lane < len(p.lanes) {
			lanes[i] = p.lanes[lane]
		}
	}
	p.lanes = lanes
}

// indexLane narrows the place to the component that a subscript selects.
func (p *place) indexLane(index string) {
	if p.lanes != nil {
		index = fmt.Sprintf("(int[]){%s}[%s]", strings.Join(p.lanes, ", "), index)
	}
	p.lanes = []string{index}
}

func (s *steps) element(e *syntax.Index) *place {
	base, index := e.X, e.Y
	if s.TypeOf(index).Value().Kind == sig.Pointer { // i[p] is p[i]
		base, index = index, base
	}
	t := s.TypeOf(base)
	if t.Kind != sig.Vector && (t.Kind != sig.Array || isFleetingArray(base)) {
		return s.target(base, index, e.At)
	}
	p := s.place(base)
	sub := subscript{length: fmt.Sprintf("sizeof(%[1]s) / sizeof(%[1]s[0])", p.text)}
	if t.Kind == sig.Vector {
		sub.length, s.Unprovable = fmt.Sprint(t.Len), true
	}
	if p.isPart || p.via.text != "" {
		sub.part = s.quote(base)
	}
	v, err := s.Constant(index)
	certain := err == nil && v.N >= 0 && v.N < int64(t.Len)
	if certain {
		sub.index = fmt.Sprint(v.N)
	} else {
		sub.index, p.at = s.index(index), e.At
	}
	if !certain && (p.via.text == "" || !isOpenEnded(base, t)) {
		p.subscripts = append(p.subscripts, sub)
		s.Unprovable = s.Unprovable || sub.part != "" // a proof holds an index only to the whole array
	}
	p.text += "[" + sub.index + "]"
	if t.Kind != sig.Vector {
		p.whole, p.isPart = p.text, true
	} else {
		p.indexLane(sub.index)
	}
	return p
}

// isFleetingArray reports whether an array has no name: it is a string or a compound literal.
func isFleetingArray(e syntax.Expr) bool {
	switch syntax.Unparen(e).(type) {
	case *syntax.Literal, *syntax.CompoundLiteral:
		return true
	}
	return false
}

// isOpenEnded reports whether an array may be a struct's tail, which by custom runs to the end of the memory.
func isOpenEnded(e syntax.Expr, t *types.Type) bool {
	_, isMember := syntax.Unparen(e).(*syntax.Member)
	return t.Kind == sig.Array && (t.Len < 0 || isMember && t.Len <= 1)
}

// checks returns the conditions under which the place may be read or written, in the order that gives the plainest finding.
func (p *place) checks(s *steps, write bool) (checks []string) {
	byPointer := p.via.text != ""
	if !byPointer && len(p.subscripts) == 0 {
		return nil
	}
	site, bounds := s.site(p.at, Site{Write: write, Through: p.through}), p.via.bounds
	checks = s.near(site, p.via)
	if byPointer || !p.fleeting && (len(p.subscripts) > 1 || p.subscripts[0].part != "") {
		checks = append(checks, check("inside", site, bounds, p.address(), "sizeof("+p.whole+")"))
	}
	for _, sub := range p.subscripts {
		checks = append(checks, check("index", s.site(p.at, Site{Write: write, Through: p.through, Part: sub.part}), bounds, sub.index, sub.length))
	}
	if byPointer {
		return append(checks, check("aligned", site, bounds, address(p.via.space, p.via.text), "__alignof__(*"+p.via.text+")"))
	}
	if len(checks) == 1 {
		return checks
	}
	// Good indices keep an access inside its variable, so its address is needed only for a finding.
	good := make([]string, len(p.subscripts))
	for i, sub := range p.subscripts {
		good[i] = fmt.Sprintf("((ulong)%s < %s)", sub.index, sub.length)
	}
	return []string{fmt.Sprintf("(__builtin_expect(%s, 1) || (%s && 0))", strings.Join(good, " & "), strings.Join(checks, " && "))}
}

func (p *place) address() string { return address(p.via.space, "&"+p.whole) }

// check spells a call of one of the checks of checks.cl.
func check(name string, site int, bounds string, args ...string) string {
	call := fmt.Sprintf("oclrun_%s(oclrun_c, %d, %s", name, site, bounds)
	for _, arg := range args {
		call += ", " + arg
	}
	return call + ")"
}
