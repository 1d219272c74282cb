// Package access holds the record of a kernel's accesses to memory: for each, the array, the index as an
// expression, the conditions that it lies under, and its place in the source. Package symbolic makes the
// record, once for a kernel, and package bounds puts a launch's sizes and scalars into it.
//
// A record is plain data, and its JSON is part of the bundle format.
package access

// Version names the analysis that makes records. Raise it when a record's meaning changes, and when a mistake
// is mended that may have put a wrong record into a bundle: records of another version are not used.
const Version = 1

// The limits of a record, which bound the work and the recursion of whatever reads it.
const (
	MaxNodes      = 1 << 15
	MaxNodeDepth  = 256
	MaxScopes     = 1 << 13
	MaxScopeDepth = 256
	MaxLoopDepth  = 12
	MaxAccesses   = 1 << 13
)

// A Kernel is the record of one kernel, with all the functions that it calls. It never changes.
type Kernel struct {
	// Nodes are the expressions. Each comes after its operands. The first is unused, so that a Ref of 0 is none.
	Nodes []Node `json:"nodes"`
	// Scopes are a tree in preorder. The first is the whole kernel. Every condition that depends on an id has
	// one, even if it holds no access.
	Scopes []Scope `json:"scopes"`
	// Arrays begins with Elsewhere.
	Arrays []Array `json:"arrays"`
	// Accesses are ordered by their scopes.
	Accesses []Access `json:"accesses"`
	Files    []string `json:"files"`

	// Observed is what the kernel's data may depend on, other than through indices and the scopes' conditions.
	Observed Deps `json:"observed,omitempty"`
	// Strided says that the kernel is a grid-stride loop in each dimension that it uses, whose result can't
	// depend on the global size.
	Strided bool `json:"strided,omitempty"`
	// Diverges says that a barrier, or another call that a whole group must make, may be reached by only some
	// of a group's work-items. It lies under a condition on their ids or on data, or in code that isn't followed.
	Diverges bool `json:"diverges,omitempty"`
}

// A Scope is code that runs under a condition, within its parent.
type Scope struct {
	Parent int32 `json:"parent"`
	// Loop says that the code runs once for each value of a new Counter, from 0 on, and goes on to the next
	// value if Cond holds. Otherwise it runs if Cond holds.
	Loop bool `json:"loop,omitempty"`
	Cond Ref  `json:"cond"`
}

// An ArrayKind says what stands behind an Array.
type ArrayKind uint8

// The kinds of array.
const (
	// Anywhere stands for whatever else a kernel can change: memory through a pointer that isn't followed,
	// the output of printf. Only its writes are recorded.
	Anywhere ArrayKind = iota
	// Argument is what a pointer parameter is given.
	Argument
	// Image is what an image parameter is given. Offsets count pixels along an axis.
	Image
	// Declared is a variable of the source's, of Size bytes.
	Declared
	// IDType is the type that an id is kept in, which holds Size values. Its Name is the type's.
	IDType
)

// Elsewhere is the index of the array of the kind Anywhere.
const Elsewhere = 0

// An Array is something that an index must stay inside.
type Array struct {
	Kind ArrayKind `json:"kind"`
	Name string    `json:"name,omitempty"`
	// Param is the index of an Argument's or an Image's parameter.
	Param int `json:"param,omitempty"`
	// Elem is the bytes of an element, which is what messages count in. It is at least 1.
	Elem int64 `json:"elem"`
	Size int64 `json:"size,omitempty"`
	// Align is the strictest alignment of a type that an Argument's pointer is cast to, and at least 1. It is 0 if unknown.
	Align int64 `json:"align,omitempty"`
	// Global says that a write to it outlasts the work-group.
	Global bool `json:"global,omitempty"`
	// Lost says that it may have accesses that aren't recorded, or are recorded for Elsewhere.
	Lost bool `json:"lost,omitempty"`
}

// An Access touches Width bytes of an array from Offset, whenever its scope runs.
type Access struct {
	Array  int32 `json:"array"`
	Scope  int32 `json:"scope"`
	Offset Ref   `json:"offset"`
	Width  int64 `json:"width"`
	// Axis is the dimension of an image that Offset is a coordinate in.
	Axis  uint8 `json:"axis,omitempty"`
	Write bool  `json:"write,omitempty"`
	// Partial says that a write may leave some of the bytes as they are.
	Partial bool `json:"partial,omitempty"`
	// File indexes Files.
	File int32 `json:"file"`
	Line int32 `json:"line"`
}

// Deps returns what each node depends on.
func (k *Kernel) Deps() []Deps {
	deps := make([]Deps, len(k.Nodes))
	for i, n := range k.Nodes[1:] {
		deps[i+1] = n.OwnDeps() | deps[n.A] | deps[n.B] | deps[n.C]
	}
	return deps
}

// Bounded reports, for each array, whether a launch can work out the range of every index: none is lost or
// comes from data, and neither does the length of a loop that it counts through.
func (k *Kernel) Bounded() []bool {
	deps := k.Deps()
	// For each scope, the counters around it that have no such end.
	endless, depth := make([]Deps, len(k.Scopes)), make([]int, len(k.Scopes))
	for i, s := range k.Scopes[1:] {
		endless[i+1], depth[i+1] = endless[s.Parent], depth[s.Parent]
		if !s.Loop {
			continue
		}
		counter := CounterDep(depth[i+1])
		if !k.ends(s.Cond, counter, endless[i+1]|OpaqueDep, deps, 0) {
			endless[i+1] |= counter
		}
		depth[i+1]++
	}
	bounded := make([]bool, len(k.Arrays))
	for i, a := range k.Arrays {
		bounded[i] = a.Kind != Anywhere && !a.Lost
	}
	for _, a := range k.Accesses {
		if deps[a.Offset]&(OpaqueDep|endless[a.Scope]) != 0 {
			bounded[a.Array] = false
		}
	}
	return bounded
}

// ends reports whether a part of a loop's condition depends on its counter, and on nothing unknown.
func (k *Kernel) ends(cond Ref, counter, unknown Deps, deps []Deps, depth int) bool {
	if deps[cond]&unknown == 0 {
		return deps[cond]&counter != 0 || k.Nodes[cond] == Node{Op: Const, Type: Int}
	}
	n := k.Nodes[cond]
	return n.Op == All && depth < MaxConjunctDepth &&
		(k.ends(n.A, counter, unknown, deps, depth+1) || k.ends(n.B, counter, unknown, deps, depth+1))
}

// MaxConjunctDepth is how far a loop's condition is taken apart in search of what ends it.
const MaxConjunctDepth = 8
