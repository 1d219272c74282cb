package plan

import "fmt"

// An Option sets a launch's geometry or order. The public type is defined over it.
type Option struct {
	kind OptionKind
	sizes
	after []Event
}

// An OptionKind says what an Option sets.
type OptionKind uint8

// The kinds of option.
const (
	GlobalSize OptionKind = iota
	LocalSize
	GlobalOffset
	after
)

var optionNames = [...]string{"GlobalSize", "LocalSize", "GlobalOffset", "After"}

// sizes holds up to three numbers; dims says how many were given.
type sizes struct {
	given bool
	dims  int
	n     [3]int
}

func (s sizes) String() string { return fmt.Sprint(s.n[:min(s.dims, 3)]) }

// givenSizes holds a call's options, by their kind.
type givenSizes [after]sizes

// Sized returns the option of the given kind with the numbers n.
func Sized(kind OptionKind, n []int) Option {
	o := Option{kind: kind, sizes: sizes{given: true, dims: len(n)}}
	copy(o.n[:], n)
	return o
}

// After returns the option that holds a launch back for the events. It keeps the slice.
func After(events []Event) Option { return Option{kind: after, after: events} }

func (p *Plan) takeOption(o *Option) error {
	switch {
	case o.kind == after:
		return p.takeEvents(o.after)
	case !o.given: // the zero Option
		return nil
	case p.given[o.kind].given:
		return p.Errorf("ocl.%s is given twice", optionNames[o.kind])
	case o.dims > 3, o.dims == 0 && o.kind != LocalSize:
		return p.Errorf("ocl.%s takes one to three numbers, not %d", optionNames[o.kind], o.dims)
	case min(o.n[0], o.n[1], o.n[2]) < 0:
		return p.Errorf("ocl.%s %v is negative", optionNames[o.kind], o.sizes)
	}
	p.given[o.kind] = o.sizes
	return nil
}

func (p *Plan) takeEvents(events []Event) error {
	for _, e := range events {
		if e.Done() == nil {
			return p.Errorf("ocl.After has a nil event")
		}
	}
	p.After = append(p.After, events...)
	return nil
}

// Given returns the numbers of the call's option of one kind, or nil if it has none.
func (p *Plan) Given(kind OptionKind) []int {
	s := &p.given[kind]
	if !s.given {
		return nil
	}
	return append([]int{}, s.n[:s.dims]...)
}
