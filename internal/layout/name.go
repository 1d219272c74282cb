package layout

import (
	"fmt"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
)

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
	if n := DeviceNum(t); n.IsNumber() {
		return n.String()
	}
	return ""
}

// ResidentName spells a Go type that has t's very layout, or "" if none serves for it.
func ResidentName(t *sig.Type) string {
	switch {
	case GoName(t) == "":
		return ""
	case t.Kind == sig.Vector || t.Kind == sig.Array:
		return fmt.Sprintf("[%d]%s", t.Size/max(t.Elem.Size, 1), ResidentName(t.Elem))
	case t.Kind != sig.Struct:
		return GoName(t)
	}
	var fields []string
	end := 0
	padTo := func(offset int) {
		if offset > end {
			fields = append(fields, fmt.Sprintf("_ [%d]byte", offset-end))
		}
	}
	for _, f := range t.Fields {
		padTo(f.Offset)
		fields, end = append(fields, strings.TrimSpace(f.Name+" "+ResidentName(f.Type))), f.Offset+f.Type.Size
	}
	padTo(t.Size)
	return "struct{" + strings.Join(fields, "; ") + "}"
}
