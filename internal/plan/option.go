package plan

import "fmt"

// An Option sets a launch's geometry or order. The public type is defined over it.
type Option struct {
	kind OptionKind
	sizes
	after []Event
	err   error // why Over found no size
}

// An OptionKind says what an Option sets.
type OptionKind uint8

// The kinds of option.
const (
	GlobalSize OptionKind = iota
	LocalSize
	GlobalOffset
	unchecked
	trusted
	after
)

var optionNames = [...]string{"GlobalSize", "LocalSize", "GlobalOffset", "Unchecked", "Trusted", "After"}

// sizes holds up to three numbers; dims says how many were given.
type sizes struct {
	given bool
	over  bool // they are those of an Over
	dims  int
	n     [3]int // past dims, an Over of nested arrays has the inner ones' lengths
}

func (s sizes) String() string { return fmt.Sprint(s.n[:min(s.dims, 3)]) }

// givenSizes holds a call's options, by their kind.
type givenSizes [after]sizes

// Sized returns the option of the given kind with the numbers n.
func Sized(kind OptionKind, n []int) Option {
	return Option{kind: kind, sizes: sizesOf(n...)}
}

func sizesOf(n ...int) sizes {
	s := sizes{given: true, dims: len(n)}
	copy(s.n[:], n)
	return s
}

// Unchecked returns the option that lets an overrun run.
func Unchecked() Option { return Sized(unchecked, nil) }

// IsUnchecked reports whether the call has that option.
func (p *Plan) IsUnchecked() bool { return p.given[unchecked].given }

// Trusted returns the option for a library's own kernel, whose sizes it has checked itself. Outside checked mode the
// launch is planned as if the kernel had no record of its accesses, since a proof can take longer than a short kernel.
func Trusted() Option { return Sized(trusted, nil) }

// After returns the option that holds a launch back for the events. It keeps the slice.
func After(events []Event) Option { return Option{kind: after, after: events} }

func (p *Plan) takeOption(o *Option) error {
	switch {
	case o.kind == after:
		return p.takeEvents(o.after)
	case o.err != nil:
		return p.Errorf("ocl.Over: %w", o.err)
	case !o.given: // the zero Option
		return nil
	case o.kind == unchecked, o.kind == trusted:
	case p.given[o.kind].given && o.over != p.given[o.kind].over:
		return p.Errorf("ocl.Over and ocl.GlobalSize both give the global size; drop one")
	case p.given[o.kind].given:
		return p.Errorf("ocl.%s is given twice", o.name())
	case o.dims > 3, o.dims == 0 && o.kind != LocalSize:
		return p.Errorf("ocl.%s takes one to three numbers, not %d", o.name(), o.dims)
	case min(o.n[0], o.n[1], o.n[2]) < 0:
		return p.Errorf("ocl.%s %v is negative", o.name(), o.sizes)
	}
	p.given[o.kind] = o.sizes
	return nil
}

func (o *Option) name() string {
	if o.over {
		return "Over"
	}
	return optionNames[o.kind]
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
