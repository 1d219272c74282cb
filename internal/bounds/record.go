package bounds

import (
	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

// A Kernel is a kernel's record, indexed for launches. It is safe for concurrent use.
type Kernel struct{ record }

type record struct {
	*access.Kernel
	sig    *sig.Kernel
	asked  [3]bool // the dimensions whose ids it asks for
	deps   []access.Deps
	uses   access.Deps // what any node depends on
	scopes []scopeIndex
	// uniform lists the nodes that the arguments alone decide, and inputs those of them that anything else uses.
	uniform, inputs []access.Ref
	// given lists the uniform nodes that have no operands.
	given []access.Ref
	// isTested says, by node, that it has more than one use, so that its truth is worth keeping once it is assumed.
	isTested []bool
	// arrayOf gives each parameter's array, or 0.
	arrayOf []int32
	traffic []Traffic // by parameter
}

// holds says what lies in a scope, with those inside it.
type holds uint8

const (
	nothing holds = iota
	anyAccess
	stores
)

type scopeIndex struct {
	first, last int32 // its own accesses, last excluded
	end         int32 // the scope that follows those inside it
	holds       holds
	deps        access.Deps // of its condition, and of those around it
}

// NewKernel indexes the record of the kernel with that signature. It must have passed its Check.
func NewKernel(signature *sig.Kernel, k *access.Kernel) *Kernel {
	r := record{Kernel: k, sig: signature, asked: signature.Usage.Dims, deps: k.Deps(), arrayOf: make([]int32, len(signature.Params))}
	for i, a := range k.Arrays {
		if a.Kind == access.Argument || a.Kind == access.Image {
			r.arrayOf[a.Param] = int32(i)
		}
	}
	r.indexScopes()
	r.findInputs()
	r.findTested()
	r.findTraffic()
	return &Kernel{r}
}

// isStore reports whether an access leaves something behind after the launch.
func (r *record) isStore(a *access.Access) bool { return a.Write && r.Arrays[a.Array].Global }

func (r *record) indexScopes() {
	r.scopes = make([]scopeIndex, len(r.Scopes))
	for i := range r.Accesses {
		a := &r.Accesses[i]
		s := &r.scopes[a.Scope]
		if s.holds == nothing {
			s.first, s.holds = int32(i), anyAccess
		}
		s.last = int32(i + 1)
		if r.isStore(a) {
			s.holds = stores
		}
	}
	for i := len(r.scopes) - 1; i >= 0; i-- {
		s, parent := &r.scopes[i], &r.scopes[r.Scopes[i].Parent]
		s.end = max(s.end, int32(i+1))
		parent.end, parent.holds = max(parent.end, s.end), max(parent.holds, s.holds)
	}
	for i, s := range r.Scopes[1:] {
		r.scopes[i+1].deps = r.scopes[s.Parent].deps | r.deps[s.Cond]
	}
}

func (r *record) findInputs() {
	used := make([]bool, len(r.Nodes))
	for i, n := range r.Nodes {
		r.uses |= r.deps[i]
		if r.deps[i] != 0 {
			used[n.A], used[n.B], used[n.C] = true, true, true
		}
	}
	for _, s := range r.Scopes[1:] {
		used[s.Cond] = true
	}
	for _, a := range r.Accesses {
		used[a.Offset] = true
	}
	for i := 1; i < len(r.Nodes); i++ {
		if r.deps[i] != 0 || r.Nodes[i].Op == access.Const {
			continue
		}
		r.uniform = append(r.uniform, access.Ref(i))
		if r.Nodes[i].Op.Operands() == 0 {
			r.given = append(r.given, access.Ref(i))
		}
		if used[i] {
			r.inputs = append(r.inputs, access.Ref(i))
		}
	}
}

func (r *record) findTested() {
	r.isTested = make([]bool, len(r.Nodes))
	seen := make([]bool, len(r.Nodes))
	note := func(operand access.Ref) { r.isTested[operand], seen[operand] = seen[operand], true }
	for _, n := range r.Nodes {
		note(n.A)
		note(n.B)
		note(n.C)
	}
	for _, s := range r.Scopes {
		if !s.Loop {
			note(s.Cond)
		}
	}
}
