package survey

import (
	"encoding/binary"
	"math"
	"regexp"
	"slices"

	"github.com/oclrun/oclrun/internal/bounds"
	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

// The calls are made up: arrays and images hold a square with this side, floats are 1, and integers are the
// side. A second call has 1 for the integers whose names don't suggest a length.
const side = 64

var lengthName = regexp.MustCompile(`(?i)^(n.?|[mwh])$|width|height|size|len|num|rows|cols|count|dim`)

// needsNoSize reports whether a kernel asks for no id, or runs without a size in one of the two calls.
func needsNoSize(k *sig.Kernel, record *access.Kernel) bool {
	if k.Usage.Known && k.Usage.Dims == [3]bool{} {
		return true
	}
	if record == nil {
		return false
	}
	checker := bounds.NewKernel(k, record).NewChecker()
	for _, other := range []int{side, 1} {
		args := make([]bounds.Arg, len(k.Params))
		for i, p := range k.Params {
			if lengthName.MatchString(p.Name) {
				args[i] = argument(p.Type, side)
			} else {
				args[i] = argument(p.Type, other)
			}
		}
		if runsWithoutSize(checker, args, localSize(k)) {
			return true
		}
	}
	return false
}

// runsWithoutSize reports whether a call gets a size other than 0, and isn't refused at it. An array that proves
// too short is made longer, and the size is inferred anew.
func runsWithoutSize(checker *bounds.Checker, args []bounds.Arg, local [3]int) bool {
	for range 16 * len(args) {
		checker.Bind(args)
		size := checker.Size(bounds.SizeRequest{Local: local, Spread: 1 << 16})
		if size.Rule == bounds.NoRule || slices.Contains(size.Global[:], 0) {
			return false
		}
		launch := bounds.Launch{Dims: size.Dims, Global: size.Global, Local: local}
		for d, n := range local {
			if n > 0 {
				launch.Global[d] = (launch.Global[d] + n - 1) / n * n
			}
		}
		overrun := checker.Check(launch).Overrun
		if overrun.Array == nil {
			return true
		}
		if overrun.Array.Kind != access.Argument || overrun.Index < overrun.Len {
			return false
		}
		args[overrun.Array.Param].Size = max(2*overrun.Len, overrun.Index+1) * overrun.Array.Elem
	}
	return false
}

// localSize returns one for a kernel that uses its groups, and otherwise zeros.
func localSize(k *sig.Kernel) [3]int {
	switch {
	case k.WorkGroupSize != [3]int{}:
		return k.WorkGroupSize
	case !k.Usage.Group:
		return [3]int{}
	case k.Usage.Dims[1]:
		return [3]int{16, 16, 1}
	}
	return [3]int{side, 1, 1}
}

func argument(t *sig.Type, integer int) bounds.Arg {
	switch t.Kind {
	case sig.Pointer:
		return bounds.Arg{Size: int64(side * side * max(t.Elem.Size, 1))}
	case sig.Image:
		return bounds.Arg{Image: [3]int{side, side, side}}
	}
	bytes := make([]byte, t.Size)
	fill(bytes, t, integer)
	return bounds.Arg{Bytes: bytes}
}

// fill sets each number in a value of type t.
func fill(bytes []byte, t *sig.Type, integer int) {
	switch {
	case t.Kind == sig.Vector || t.Kind == sig.Array:
		for i := range t.Len {
			fill(bytes[i*t.Elem.Size:], t.Elem, integer)
		}
	case len(t.Fields) > 0:
		for _, f := range t.Fields {
			fill(bytes[f.Offset:], f.Type, integer)
		}
	case t.Kind == sig.Float && t.Size == 4:
		binary.LittleEndian.PutUint32(bytes, math.Float32bits(1))
	case t.Kind == sig.Float && t.Size == 8:
		binary.LittleEndian.PutUint64(bytes, math.Float64bits(1))
	case t.Size > 0:
		bytes[0] = byte(integer)
	}
}
