package cbody

import "strings"

type typeKind uint8

const (
	unknownType typeKind = iota
	scalarType
	vectorType
	pointerType
	arrayType
	recordType
	functionType
)

// A ctype is as much of a type as the analysis needs. Two are the same type if they are the same pointer.
type ctype struct {
	kind   typeKind
	bits   uint8             // the value bits of an integer that is wide enough for an id, or 0
	elem   *ctype            // of a pointer or an array, or a function's result
	fields map[string]*ctype // with those of anonymous members
	params []declared
}

var (
	unknown   = &ctype{}
	void      = &ctype{}
	image     = &ctype{}
	anyVector = &ctype{kind: vectorType} // a part of a vector
	builtins  = func() map[string]*ctype {
		m := map[string]*ctype{"void": void}
		for name, bits := range map[string]uint8{
			"bool": 0, "_Bool": 0, "char": 0, "uchar": 0, "short": 0, "ushort": 0, "half": 0, "float": 0, "double": 0,
			"int": 31, "uint": 32, "long": 63, "ulong": 64, "ptrdiff_t": 63, "intptr_t": 63, "size_t": 64, "uintptr_t": 64,
			"long long": 63, "ulong long": 64, // reserved, but compilers take them
		} {
			m[name] = &ctype{kind: scalarType, bits: bits}
			for _, n := range []string{"2", "3", "4", "8", "16"} {
				if _, length := SplitVector(name + n); length > 0 {
					m[name+n] = &ctype{kind: vectorType}
				}
			}
		}
		for _, name := range strings.Fields(`sampler_t event_t queue_t clk_event_t reserve_id_t ndrange_t
			cl_mem_fence_flags memory_order memory_scope kernel_enqueue_flags_t clk_profiling_info
			atomic_int atomic_uint atomic_long atomic_ulong atomic_float atomic_double atomic_half atomic_flag
			atomic_size_t atomic_ptrdiff_t atomic_intptr_t atomic_uintptr_t`) {
			m[name] = unknown
		}
		return m
	}()
)

// builtinType returns the type that OpenCL C gives a name, or nil.
func builtinType(name string) *ctype {
	if strings.HasPrefix(name, "image") && strings.HasSuffix(name, "_t") {
		return image
	}
	return builtins[name]
}

// sameType errs towards false. It can't tell arrays' lengths apart, so those are never the same.
func sameType(a, b *ctype) bool {
	for a.kind == pointerType && b.kind == pointerType {
		a, b = a.elem, b.elem
	}
	return a == b && a.kind != unknownType && a != anyVector
}

// sameParams reports whether a prototype may belong to a definition.
func sameParams(a, b *ctype) bool {
	if len(a.params) != len(b.params) {
		return false
	}
	for i, x := range a.params {
		y := b.params[i]
		if x.local != y.local || x.typ != y.typ && !sameType(x.typ, y.typ) {
			return false
		}
	}
	return true
}
