package layout

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/oclrun/oclrun/internal/clc/sig"
)

// Plain returns an error unless t holds only numbers.
func Plain(t reflect.Type) error {
	switch t.Kind() {
	case reflect.Array:
		return Plain(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if err := Plain(f.Type); err != nil {
				return fmt.Errorf("field %s: %w", f.Name, err)
			}
		}
	case reflect.Complex64, reflect.Complex128:
	default:
		if !GoNum(t).IsNumber() {
			return fmt.Errorf("%v holds Go pointers, which mean nothing on a device", t)
		}
	}
	return nil
}

// ErrMismatch says that two types differ, with nothing to add to their names.
var ErrMismatch = errors.New("the types differ")

// Match returns the codec between t and want. With convert, numbers may differ in type.
func Match(t reflect.Type, want *sig.Type, convert bool) (*Codec, error) {
	if err := Plain(t); err != nil {
		return nil, err
	}
	if t.Size() == 0 || want.Size == 0 && want.Kind != sig.Void {
		return nil, ErrMismatch
	}
	if want.Kind == sig.Void {
		return Raw(int(t.Size())), nil
	}
	m := matcher{convert: convert, Codec: &Codec{HostSize: int(t.Size()), DeviceSize: want.Size}}
	if err := m.match(t, want, 0, 0); err != nil {
		return nil, err
	}
	m.Same = m.HostSize == m.DeviceSize && !m.Converts
	covered := 0
	for _, p := range m.parts {
		m.Same = m.Same && p.host == p.device
		covered += p.deviceBytes()
	}
	m.padded = covered < m.DeviceSize
	if m.Same {
		m.parts, m.padded = []part{{n: m.HostSize}}, false
	}
	return m.Codec, nil
}

type matcher struct {
	*Codec
	convert bool
}

func (m *matcher) add(p part) {
	if n := len(m.parts); n > 0 && p.continues(&m.parts[n-1]) {
		m.parts[n-1].n += p.n
		return
	}
	m.parts = append(m.parts, p)
}

func (m *matcher) advise(format string, args ...any) {
	if advice := fmt.Sprintf(format, args...); !slices.Contains(m.Advice, advice) {
		m.Advice = append(m.Advice, advice)
	}
}

func (m *matcher) match(t reflect.Type, want *sig.Type, host, device int) error {
	switch want.Kind {
	case sig.Vector, sig.Array:
		return m.sequence(t, want, host, device)
	case sig.Struct:
		return m.fields(t, want, host, device)
	case sig.Union:
		return m.union(t, want, host, device)
	}
	return m.numbers(GoNum(t), want, host, device, 1)
}

func (m *matcher) numbers(from Num, want *sig.Type, host, device, n int) error {
	to := DeviceNum(want)
	m.Addresses = m.Addresses || want.Kind == sig.SizeT
	switch {
	case !from.IsNumber() || !to.IsNumber():
		return ErrMismatch
	case m.sameBits(from, to, want.Enum):
		m.add(part{host: host, device: device, n: n * to.Size})
	case m.convert && to.Kind != sig.Bool && (from.Kind != sig.Bool || to.Kind != sig.Float):
		m.Converts = true
		m.Narrows = m.Narrows || !from.holds(to)
		m.add(part{host: host, device: device, n: n, from: from, to: to})
	default:
		return ErrMismatch
	}
	return nil
}

// sameBits reports whether a from serves for a to as it is.
func (m *matcher) sameBits(from, to Num, isEnum bool) bool {
	switch {
	case from == to:
		return true
	case isEnum && from.Size == to.Size: // an enum's sign is the compiler's choice
		return from.Kind != sig.Float
	}
	bytesForChar := from == Num{sig.Uint, 1} && to == Num{sig.Int, 1}
	return bytesForChar && !m.convert
}

func (m *matcher) sequence(t reflect.Type, want *sig.Type, host, device int) error {
	elem, n := Components(t)
	three := want.Kind == sig.Vector && want.Len == 3
	withPadding := three && n == 4
	if n == 0 || n != want.Len && !withPadding {
		return ErrMismatch
	}
	if err := checkFields(t, want.Len); err != nil {
		return err
	}
	if three && n == 3 {
		m.advise("use [4]%v for %s", elem, want.Name)
	}
	if from := GoNum(elem); from.IsNumber() && want.Elem.Kind != sig.Union {
		return m.numbers(from, want.Elem, host, device, want.Len)
	}
	for i := range want.Len {
		if err := m.match(elem, want.Elem, host+i*int(elem.Size()), device+i*want.Elem.Size); err != nil {
			return err
		}
	}
	return nil
}

// union takes its bytes, or a value of any one of its members.
func (m *matcher) union(t reflect.Type, want *sig.Type, host, device int) error {
	if t.Kind() == reflect.Array && t.Elem().Kind() == reflect.Uint8 && t.Len() == want.Size {
		m.add(part{host: host, device: device, n: want.Size})
		return nil
	}
	for _, f := range want.Fields {
		if _, err := Match(t, f.Type, false); err == nil {
			if f.Type.Size < want.Size {
				m.advise("use [%d]byte for %s", want.Size, want.Name)
			}
			return m.match(t, f.Type, host, device)
		}
	}
	return ErrMismatch
}
