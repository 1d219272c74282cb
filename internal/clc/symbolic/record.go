package symbolic

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/ir"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// A recorded is an access while the record is being made.
type recorded struct {
	access.Access
	scope   *scope
	next    *recorded // in its scope
	at      int       // a token
	atomic  bool
	ordered bool // the result of an atomic operation depends on whose turn comes first
}

// access records a, of a t through a pointer. A width of 0 is one that isn't known.
func (x *run) access(p value, t *types.Type, a recorded, in *ir.Instr) {
	if p.kind == either {
		x.accessEither(x.choices[p.array], func(side value) { x.access(side, t, a, in) })
		return
	}
	if p.kind == pointer && a.Width > 0 && x.arrays[p.array].Kind != access.Anywhere {
		a.Array, a.Offset = p.array, p.node
		x.record(a, in)
		return
	}
	x.observe(p)
	if a.Write && (p.kind == pointer && x.arrays[p.array].Global || p.kind != pointer && mayBeGlobal(t)) {
		x.writeElsewhere(in)
	}
}

func (x *run) writeElsewhere(in *ir.Instr) {
	x.record(recorded{Access: access.Access{Array: access.Elsewhere, Offset: x.opaque(access.Ulong), Width: 1, Write: true, Partial: true}}, in)
}

func (x *run) record(a recorded, in *ir.Instr) {
	if !x.trial && !x.dead() {
		a.scope, a.at = x.scope, in.At()
		x.accesses = append(x.accesses, a)
	}
}

// isHarmless reports whether an access lies inside a variable whatever the launch, and leaves nothing behind.
func (x *run) isHarmless(a *recorded) bool {
	array := x.arrays[a.Array]
	offset, constant := x.valueOf(a.Offset)
	return constant && array.Kind == access.Declared && offset >= 0 && offset <= array.Size-a.Width && (!a.Write || !array.Global)
}

// finish returns the record, with only the scopes and the nodes that its accesses need.
func (x *run) finish() *access.Kernel {
	x.observeHidden()
	k := &access.Kernel{Arrays: x.arrays, Strided: x.isStrided(), Diverges: x.diverges()}
	for _, r := range x.observed {
		k.Observed |= x.deps[r]
	}
	if x.unseen {
		k.Observed |= access.AnyIDDep | access.GeometryDep
	}
	f := finisher{run: x, record: k}
	root := f.plant()
	k.Scopes, k.Accesses = make([]access.Scope, 0, 1+f.kept), slices.Grow(k.Accesses, len(f.planted))
	x.refs, x.copies = zeroed(x.refs, len(x.nodes)), append(x.copies[:0], access.Node{})
	f.addScope(root, 0)
	k.Nodes = slices.Clone(x.copies)
	if len(k.Nodes) > access.MaxNodes || len(k.Scopes) > access.MaxScopes || len(k.Accesses) > access.MaxAccesses {
		return nil
	}
	return k
}

// diverges reports whether a group's work-items may differ in the barriers that they reach.
func (x *run) diverges() bool {
	const ownToWorkItem = access.GroupIDDep - 1 | access.OpaqueDep // its global and local ids, and data
	for _, s := range x.meetings {
		for ; s != nil; s = s.parent {
			if x.deps[s.cond]&ownToWorkItem != 0 {
				return true
			}
		}
	}
	return x.hidesMeetings
}

// observeHidden observes the sources of each loop's variable that is used where its value is opaque.
func (x *run) observeHidden() {
	if len(x.hidden) == 0 {
		return
	}
	pending, seen := slices.Clone(x.observed), make([]bool, len(x.nodes))
	for _, s := range x.tested {
		pending = append(pending, s.cond)
	}
	for _, a := range x.accesses {
		pending = append(pending, a.Offset)
	}
	for len(pending) > 0 {
		r := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if seen[r] || x.deps[r]&access.OpaqueDep == 0 {
			continue
		}
		n := x.nodes[r]
		seen[r], pending = true, append(pending, n.A, n.B, n.C)
		if sources := x.hidden[r]; sources != nil {
			x.observed, pending = append(x.observed, *sources...), append(pending, *sources...)
		}
	}
}

type finisher struct {
	*run
	record *access.Kernel
	kept   int // scopes, the root aside
}

// A scopedAccess tells accesses apart, whatever their places in the source.
type scopedAccess struct {
	access.Access
	scope *scope
}

// plant hangs the accesses into the tree of scopes, and returns its root.
func (f *finisher) plant() *scope {
	for i := range f.accesses {
		a := &f.accesses[i]
		key := scopedAccess{a.Access, a.scope}
		if f.isHarmless(a) || f.planted[key] {
			continue
		}
		f.planted[key] = true
		position := f.unit.File.Position(a.at)
		file := slices.Index(f.record.Files, position.File)
		if file < 0 {
			file, f.record.Files = len(f.record.Files), append(f.record.Files, position.File)
		}
		a.File, a.Line = int32(file), int32(position.Line)
		a.next, a.scope.access = a.scope.access, a
		f.keep(a.scope)
	}
	// A condition on an id matters even if it guards no access, since it may decide among data.
	for _, s := range f.tested {
		if f.deps[s.cond]&access.AnyIDDep != 0 {
			f.keep(s)
		}
	}
	return f.scope
}

// keep makes a scope, and those around it, part of the record.
func (f *finisher) keep(s *scope) {
	for ; s.parent != nil && !s.used; s = s.parent {
		s.used, s.sibling, s.parent.child = true, s.parent.child, s
		f.kept++
	}
}

func (f *finisher) addScope(s *scope, parent int32) {
	k := f.record
	index := int32(len(k.Scopes))
	k.Scopes = append(k.Scopes, access.Scope{Parent: parent, Loop: s.loop, Cond: f.ref(s.cond)})
	f.addAccesses(s.access, index)
	f.addChildren(s.child, index)
}

// addAccesses adds a list of accesses, in the order in which they were made.
func (f *finisher) addAccesses(latest *recorded, scope int32) {
	k := f.record
	first := len(k.Accesses)
	for a := latest; a != nil; a = a.next {
		k.Accesses = append(k.Accesses, a.Access)
	}
	added := k.Accesses[first:]
	slices.Reverse(added)
	for i := range added {
		added[i].Scope, added[i].Offset = scope, f.ref(added[i].Offset)
	}
}

// addChildren adds a list of scopes, in the order in which they were kept.
func (f *finisher) addChildren(latest *scope, parent int32) {
	if latest != nil {
		f.addChildren(latest.sibling, parent)
		f.addScope(latest, parent)
	}
}

// ref copies a node into the record, after its operands.
func (f *finisher) ref(r access.Ref) access.Ref {
	if r == 0 || f.refs[r] != 0 {
		return f.refs[r]
	}
	n := f.nodes[r]
	n.A, n.B, n.C = f.ref(n.A), f.ref(n.B), f.ref(n.C)
	f.refs[r] = access.Ref(len(f.copies))
	if n.Op == access.Opaque {
		n.N = int64(f.refs[r])<<8 | n.N&0xff
	}
	f.copies = append(f.copies, n)
	return f.refs[r]
}
