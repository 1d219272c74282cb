// Package layout matches Go types with OpenCL C types, and moves data between
// the two layouts. It needs no device.
package layout

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
)

// A Codec moves elements of one Go type to and from one OpenCL type.
type Codec struct {
	HostSize, DeviceSize int
	// Same says that both sides have the same bytes, so nothing needs repacking.
	Same bool
	// Converts says that some number changes its type, and Narrows that one may
	// not fit on the way back.
	Converts, Narrows bool
	// Addresses says that the layout holds only on a device with 64-bit addresses.
	Addresses bool
	// Advice lists the changes that would give the Go type the device's layout.
	Advice []string

	padded bool // the parts leave bytes of the device's element out
	parts  []part
}

// part is a run of numbers, or of plain bytes if both types are zero.
type part struct {
	host, device, n int
	from, to        Num
	swap            bool // big-endian 16-bit values on the host
}

// Raw returns the codec that leaves elements of the given size as they are.
func Raw(size int) *Codec {
	return &Codec{HostSize: size, DeviceSize: size, Same: true, parts: []part{{n: size}}}
}

// Equal reports whether c and d make the same bytes of the same host data.
func (c *Codec) Equal(d *Codec) bool {
	return c.HostSize == d.HostSize && c.DeviceSize == d.DeviceSize && slices.Equal(c.parts, d.parts)
}

// BigEndian16 is the codec for image.Gray16's pixels.
var BigEndian16 = &Codec{HostSize: 2, DeviceSize: 2, parts: []part{{n: 2, swap: true}}}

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
		if GoNum(t) == (Num{}) {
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
		covered += p.n * max(p.to.Size, 1)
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
	if n := len(m.parts); n > 0 {
		last := &m.parts[n-1]
		if last.from == p.from && last.to == p.to &&
			last.host+last.n*max(p.from.Size, 1) == p.host && last.device+last.n*max(p.to.Size, 1) == p.device {
			last.n += p.n
			return
		}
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
	case from == Num{} || to == Num{}:
		return ErrMismatch
	case from == to,
		from == Num{sig.Uint, 1} && to == Num{sig.Int, 1} && !m.convert, // bytes serve for char
		want.Enum && from.Size == to.Size && from.Kind != sig.Float:
		m.add(part{host: host, device: device, n: n * to.Size})
	case m.convert && from.Kind != sig.Bool && to.Kind != sig.Bool:
		m.Converts, m.Narrows = true, m.Narrows || !from.holds(to)
		m.add(part{host: host, device: device, n: n, from: from, to: to})
	default:
		return ErrMismatch
	}
	return nil
}

func (m *matcher) sequence(t reflect.Type, want *sig.Type, host, device int) error {
	if k := t.Kind(); (k == reflect.Complex64 || k == reflect.Complex128) && want.Len == 2 {
		return m.numbers(Num{sig.Float, int(t.Size() / 2)}, want.Elem, host, device, 2)
	}
	three := want.Kind == sig.Vector && want.Len == 3
	if t.Kind() != reflect.Array || t.Len() != want.Len && (!three || t.Len() != 4) {
		return ErrMismatch
	}
	if three && t.Len() == 3 {
		m.advise("use [4]%v for %s", t.Elem(), want.Name)
	}
	if from := GoNum(t.Elem()); from != (Num{}) && want.Elem.Kind != sig.Union {
		return m.numbers(from, want.Elem, host, device, want.Len)
	}
	for i := range want.Len {
		if err := m.match(t.Elem(), want.Elem, host+i*int(t.Elem().Size()), device+i*want.Elem.Size); err != nil {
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

func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func isPadding(name string) bool {
	f := fold(name)
	return strings.HasPrefix(name, "_") || strings.HasPrefix(f, "pad") || strings.HasPrefix(f, "unused") || strings.HasPrefix(f, "reserved")
}

// fields matches a struct's fields in order. Blank Go fields are padding.
func (m *matcher) fields(t reflect.Type, want *sig.Type, host, device int) error {
	if t.Kind() != reflect.Struct {
		return ErrMismatch
	}
	goName, name := t.Name(), strings.TrimPrefix(want.Name, "struct ")
	if goName == "" {
		goName = "struct"
	}
	describe := func(f sig.Field) string {
		return fmt.Sprintf("%s.%s (%s:%d)", name, f.Name, f.Pos.File, f.Pos.Line)
	}
	rest := want.Fields
	end, wantEnd := 0, 0 // where the last matched field ends on each side
	pad := func(have, need int, where string) {
		if need > have {
			m.advise("add _ [%d]byte %s", need-have, where)
		} else if need < have {
			m.advise("remove %d bytes of padding %s", have-need, where)
		}
	}
	for f := range t.Fields() {
		if f.Name == "_" || f.Type.Size() == 0 {
			if len(rest) > 0 && isPadding(rest[0].Name) && rest[0].Type.Size == int(f.Type.Size()) && !hasField(t, rest[0].Name) {
				rest = rest[1:]
			}
			continue
		}
		if len(rest) == 0 {
			return fmt.Errorf("field %s.%s has no counterpart in %s; remove it", goName, f.Name, name)
		}
		w := rest[0]
		rest = rest[1:]
		if w.Name != "" && fold(w.Name) != fold(fieldName(f)) {
			return fmt.Errorf("field %s.%s stands where %s is expected; give the fields in the same order, or tag it `ocl:%q`", goName, f.Name, describe(w), w.Name)
		}
		pad(int(f.Offset)-end, w.Offset-wantEnd, "before "+goName+"."+f.Name)
		end, wantEnd = int(f.Offset+f.Type.Size()), w.Offset+w.Type.Size
		err := m.match(f.Type, w.Type, host+int(f.Offset), device+w.Offset)
		if errors.Is(err, ErrMismatch) {
			err = fmt.Errorf("field %s.%s is %v, but %s is %s; %s", goName, f.Name, f.Type, describe(w), w.Type.Name, remedy(w.Type))
		}
		if err != nil {
			return err
		}
	}
	if len(rest) > 0 {
		return fmt.Errorf("%s has no field for %s, a %s; add it", goName, describe(rest[0]), rest[0].Type.Name)
	}
	pad(int(t.Size())-end, want.Size-wantEnd, "at the end of "+goName)
	return nil
}

func fieldName(f reflect.StructField) string {
	if tag := f.Tag.Get("ocl"); tag != "" {
		return tag
	}
	return f.Name
}

func hasField(t reflect.Type, name string) bool {
	for f := range t.Fields() {
		if f.Name != "_" && fold(fieldName(f)) == fold(name) {
			return true
		}
	}
	return false
}

func remedy(t *sig.Type) string {
	if name := GoName(t); name != "" {
		return "make it " + name
	}
	return "that type can't cross to the host"
}

// GoName spells the Go type that serves for t, or "" if none does.
func GoName(t *sig.Type) string {
	switch t.Kind {
	case sig.Vector, sig.Array:
		if elem := GoName(t.Elem); elem != "" {
			return fmt.Sprintf("[%d]%s", t.Len, elem)
		}
	case sig.Union:
		return fmt.Sprintf("[%d]byte", t.Size)
	case sig.Struct:
		var fields []string
		for _, f := range t.Fields {
			name := GoName(f.Type)
			if name == "" {
				return ""
			}
			fields = append(fields, strings.TrimSpace(f.Name+" "+name))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	case sig.Void:
		return "byte"
	}
	if n := DeviceNum(t); n != (Num{}) {
		return n.String()
	}
	return ""
}
