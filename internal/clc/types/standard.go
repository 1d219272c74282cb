package types

import "strings"

// IsStandard reports whether a name is that of one of OpenCL C's functions whose result this package can work out.
func IsStandard(name string) bool {
	if resultRules[name] != nil {
		return true
	}
	if target, ok := strings.CutPrefix(name, "as_"); ok {
		return builtinTypes[target] != nil
	}
	name = withoutRounding(name)
	if target, ok := strings.CutPrefix(name, "convert_"); ok {
		return builtinTypes[strings.TrimSuffix(target, "_sat")] != nil
	}
	stem := strings.TrimRight(name, "0123456789")
	switch stem {
	case "vload", "vload_half", "vloada_half", "vstore", "vstore_half", "vstorea_half":
		return builtinTypes["float"+name[len(stem):]] != nil
	}
	return false
}

func withoutRounding(name string) string {
	for _, mode := range [...]string{"_rte", "_rtz", "_rtp", "_rtn"} {
		if plain, ok := strings.CutSuffix(name, mode); ok {
			return plain
		}
	}
	return name
}
