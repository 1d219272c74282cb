package bounds

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

// A Cut is the ways in which a launch may be divided. One dimension consists of bands of work-items. A part is
// any run of bands, and is launched with ids from 0, on its own rows of the arrays that are split.
type Cut struct {
	// Whole has no offset.
	Whole Launch
	Dim   int
	// Band is the work-items of a band in that dimension. It divides the global size, and the local size divides it.
	Band int
	// Shares has one for each parameter.
	Shares []Share
}

// A Share is what a part gets of one argument.
type Share struct {
	Kind ShareKind
	// These count bytes of an array that is split: one row, the rows of one band, and both halos together.
	Row, Band, Halos int64
}

// A ShareKind says how an argument differs from part to part.
type ShareKind uint8

// The kinds of share.
const (
	All       ShareKind = iota // it doesn't
	OwnRows                    // the rows of the part's bands, and the halos
	PartStart                  // the id in the whole of the part's first work-item
	PartLen                    // the part's global size
)

// A CutProof is what holds wherever the cuts are. Something is steady if a work-item finds it the same in any
// part as in the whole launch.
type CutProof struct {
	// Steady says that every condition is, and that no id of the part gets into the data, other than by
	// indexing an argument.
	Steady bool
	// Args has one for each parameter.
	Args []ShareProof
}

// A ShareProof is a CutProof's verdict on one array.
type ShareProof struct {
	// Inside says, of an array that is split, that each band keeps to its own rows and their halos.
	Inside bool
	// Steady says that each access is to the same element of the whole array in any part.
	Steady bool
	// Restarts says that an index moves on with the part's own id, and has nothing else in it that differs from
	// part to part. So it begins anew in each.
	Restarts bool
}

// A cutSolver is a solver for the work-items of all the parts at once. Its slots range over one band.
type cutSolver struct {
	solver
	cut *Cut
	// moves is the dependencies of whatever may not be steady.
	moves access.Deps
	// band counts from the part's first, start is that one's number in the whole, and bands is the part's length.
	band, start, bands value
	proof              CutProof
}

// ProveCut returns what holds for all the parts of a launch. It ignores the values of PartStart and PartLen.
func (k *Kernel) ProveCut(args []Arg, cut *Cut) CutProof {
	r := k.record
	r.deps = slices.Clone(r.deps)
	s := cutSolver{solver: solver{record: &r, args: &arguments{list: slices.Clone(args)}, values: make([]value, len(r.Nodes)), known: make([]bool, len(r.Nodes))}, cut: cut}
	s.moves = (access.GlobalIDDep | access.GroupIDDep | access.GridDep) << cut.Dim
	if cut.Whole.Local[cut.Dim] == 0 {
		s.moves |= access.LocalIDDep << cut.Dim
	}
	s.bindParts()
	s.enterPart()
	s.findWhatMoves()

	s.proof = CutProof{Steady: r.Observed&s.moves == 0, Args: make([]ShareProof, len(args))}
	for _, array := range r.Arrays {
		if array.Kind == access.Argument {
			s.proof.Args[array.Param] = ShareProof{Inside: !array.Lost && cut.Shares[array.Param].Kind == OwnRows, Steady: !array.Lost}
		} else if array.Lost && array.Kind != access.Anywhere {
			s.proof.Steady = false
		}
	}
	s.visit(0)
	return s.proof
}

func (s *cutSolver) bindParts() {
	for param, share := range s.cut.Shares {
		a := &s.args.list[param]
		a.Varies = share.Kind == PartStart || share.Kind == PartLen
		if array := &s.Arrays[s.arrayOf[param]]; array.Kind == access.Argument {
			s.args.longest = max(s.args.longest, a.Size/array.Elem)
		}
	}
	s.args.init(s.record)
	s.args.evaluate(s.record)
}

// enterPart begins the question, and gives their values to the leaves that differ from part to part.
func (s *cutSolver) enterPart() {
	one := s.cut.Whole
	one.Global[s.cut.Dim] = s.cut.Band
	s.ask(one, false)

	all := int64(s.cut.Whole.Global[s.cut.Dim] / s.cut.Band)
	count := func(r interval) value { return s.variableValue(s.newVariable(r, s.moves)) }
	s.band, s.start, s.bands = count(interval{0, all - 1}), count(interval{0, all - 1}), count(interval{1, all})
	s.define(s.sum(s.start, 1, s.band, 0).form, all-1)
	s.define(s.sum(s.start, 1, s.bands, 0).form, all)
	s.relate(s.band, s.bands, -1)

	for i := 1; i < len(s.Nodes); i++ {
		if node := access.Ref(i); s.differs(&s.Nodes[i]) {
			s.deps[node] |= s.moves
			s.remember(node, s.inPart(node))
		}
	}
}

// differs reports whether n is a leaf whose value may depend on the part.
func (s *cutSolver) differs(n *access.Node) bool {
	switch n.Op {
	case access.Scalar:
		param, _ := n.Unpair()
		return s.args.list[param].Varies
	case access.LocalSize:
		return int(n.N) == s.cut.Dim && s.launch.Local[s.cut.Dim] == 0
	}
	return n.OwnDeps()&s.moves != 0
}

// inPart returns the value of such a leaf.
func (s *cutSolver) inPart(node access.Ref) value {
	n, d := &s.Nodes[node], s.cut.Dim
	band, local := int64(s.cut.Band), int64(s.launch.Local[d])
	switch param, _ := n.Unpair(); {
	case n.Op == access.GlobalID:
		return s.sum(s.globalID(d, node), band, s.band, node)
	case n.Op == access.GroupID && local > 0:
		return s.sum(s.variableValue(s.slots[d]), band/local, s.band, node)
	case n.Op != access.Scalar || s.sig.Params[param].Type.Kind == sig.Float || s.sig.Params[param].Type.Size*8 != n.Type.Bits():
		return s.anything(node)
	case s.cut.Shares[param].Kind == PartStart:
		return s.sum(value{}, band, s.start, node)
	}
	return s.sum(value{}, band, s.bands, node)
}

// findWhatMoves hands the leaves' dependencies on. They stop at a node that takes the band out of an id again,
// as the column id % width does.
func (s *cutSolver) findWhatMoves() {
	for i, n := range s.Nodes {
		if n.Op.Operands() == 0 {
			continue
		}
		moved := (s.deps[n.A] | s.deps[n.B] | s.deps[n.C]) & s.moves
		mayCancel := n.Op == access.Rem || n.Op == access.And || n.Op == access.Sub
		if moved != 0 && mayCancel && s.deps[i]&access.AnyCounterDep == 0 {
			s.deps[i] |= moved
			m := s.mark()
			if s.isSteady(s.exact(access.Ref(i)).form) {
				moved = 0
			}
			s.undo(m)
		}
		if (s.deps[i] | moved) != 0 { // without any dependency, it would pass for uniform
			s.deps[i] = s.deps[i]&^s.moves | moved | access.GeometryDep
		}
	}
	s.steps = 0
}

func (s *cutSolver) isSteady(f form) bool {
	for _, t := range s.termsOf(f) {
		if s.vars[t.v].deps&s.moves != 0 && !s.isSlot(t.v) {
			return false
		}
	}
	return true
}

// restarts reports whether f is a multiple of the band's number, other than 0, plus something steady.
func (s *cutSolver) restarts(f form) bool {
	if s.quickRange(s.band).isSingle() {
		return false
	}
	step := s.coefficient(f, s.termsOf(s.band.form)[0].v)
	rest, ok := s.combine(f, -step, s.band.form)
	return step != 0 && ok && s.isSteady(rest)
}

// isSteadyTruth reports whether a condition is steady in the current scope.
func (s *cutSolver) isSteadyTruth(node access.Ref) bool {
	if s.deps[node]&s.moves == 0 || s.truth(node) != maybe {
		return true
	}
	s.steps += 4
	switch n := &s.Nodes[node]; {
	case s.steps > maxSteps:
	case n.Op == access.Not:
		return s.isSteadyTruth(n.A)
	case n.Op == access.All, n.Op == access.Any:
		return s.isSteadyTruth(n.A) && s.isSteadyTruth(n.B)
	case n.Op == access.Less, n.Op == access.Equal:
		a, b := s.exact(n.A), s.exact(n.B)
		x, y := s.signs(n, a, b)
		difference, ok := s.combine(a.form, -1, b.form)
		return ok && x != maybe && y != maybe && s.isSteady(difference)
	}
	return false
}

// visit judges a scope's accesses, and all the scopes inside it: one without an access may still decide among data.
func (s *cutSolver) visit(scope int32) {
	for i := s.scopes[scope].first; i < s.scopes[scope].last; i++ {
		s.judgeAccess(&s.Accesses[i])
	}
	for child := scope + 1; child < s.scopes[scope].end; child = s.scopes[child].end {
		c, m := s.Scopes[child], s.mark()
		if !c.Loop {
			s.judgeCondition(c.Cond)
		}
		if s.enter(child, &wholeBox) {
			if c.Loop { // its condition is tested at the end of each round
				s.judgeCondition(c.Cond)
			}
			s.visit(child)
		}
		s.undo(m)
	}
}

func (s *cutSolver) judgeCondition(cond access.Ref) {
	m := s.mark()
	s.proof.Steady = s.proof.Steady && s.isSteadyTruth(cond)
	s.undo(m)
}

func (s *cutSolver) judgeAccess(a *access.Access) {
	switch array := &s.Arrays[a.Array]; array.Kind {
	case access.Anywhere, access.IDType:
	case access.Argument:
		share, proof := &s.cut.Shares[array.Param], &s.proof.Args[array.Param]
		offset := s.sum(s.exact(a.Offset), -share.Band, s.band, a.Offset) // from the band's first row
		own := interval{0, share.Band + share.Halos - a.Width}
		proof.Steady = proof.Steady && s.isSteady(offset.form)
		proof.Restarts = proof.Restarts || s.restarts(offset.form)
		proof.Inside = proof.Inside && s.rangeWithin(offset, own).within(own)
	default:
		s.proof.Steady = s.proof.Steady && s.isSteady(s.exact(a.Offset).form)
	}
}
