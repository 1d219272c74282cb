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
