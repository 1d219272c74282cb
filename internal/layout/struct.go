package layout

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
)

// fold makes a Go field's name equal to a member's: vel_now is VelNow.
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
			if len(rest) > 0 && blankStandsFor(t, f, rest[0]) {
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

// blankStandsFor reports whether t's blank field takes the place of a member that is only padding.
func blankStandsFor(t reflect.Type, blank reflect.StructField, member sig.Field) bool {
	sameSize := member.Type.Size == int(blank.Type.Size())
	return sameSize && isPadding(member.Name) && !hasField(t, member.Name)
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
