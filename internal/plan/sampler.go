package plan

// A Sampler is the twin of buffers.Sampler.
type Sampler struct {
	Normalized bool
	Linear     bool
	Address    Addressing
}

// Addressing says what lies outside an image.
type Addressing int

// The addressing modes, with the values of package buffers.
const (
	ClampToEdge Addressing = iota
	ClampToBorder
	Repeat
	MirroredRepeat
)

func (p *Plan) bindSampler(a *Argument) error {
	s := p.Face.asSampler(a.value)
	switch {
	case s == nil:
		return p.wrongKind(a)
	case s.Address < ClampToEdge || s.Address > MirroredRepeat:
		return p.Refuse(a, "its Address, %d, is unknown", s.Address)
	case s.Address >= Repeat && !s.Normalized:
		return p.Refuse(a, "repeating needs normalized coordinates, so set Normalized")
	}
	a.Kind, a.Sampler = SamplerValue, *s
	return nil
}
