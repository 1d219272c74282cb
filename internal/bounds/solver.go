package bounds

import "github.com/oclrun/oclrun/internal/clc/access"

// maxSteps bounds the solver's work for one question. Past it, every value is any of its type.
const maxSteps = 1 << 19

// A solver evaluates a record's nodes for all the work-items and rounds that reach the current scope.
type solver struct {
	*record
	args   *arguments
	launch Launch
	// endless lets the ids grow without a bound, in search of the global size. An overflow of an id or of an
	// index is an overrun, so none is taken to happen.
	endless bool

	values    []value // by node,
	known     []bool  // where this is set
	vars      []variable
	terms     []term
	facts     []fact
	quotients []quotient

	// The trails hold what undo puts back.
	knownTrail []access.Ref
	valueTrail []savedValue
	varTrail   []savedRange

	// slots are the variables that a search splits: see box.
	slots [numSlots]int32
	loops int
	// inexact says that some points of the variables' ranges may not reach the current scope.
	inexact bool
	// doubtful says that data has a say in whether they do.
	doubtful bool

	trusted     access.Deps // see limit
	obligations []obligation
	sawScale    bool
	steps       int
}

type variable struct {
	interval
	deps access.Deps
}

// A value is congruent to its form, which lies in its interval. It has four words, the most that the compiler
// keeps in registers.
type value struct {
	form
	interval
}

type savedValue struct {
	node access.Ref
	old  value
}

type savedRange struct {
	v   int32
	old interval
}

// A box gives the range of each slot: for each dimension the global id, or else the group's; then the local
// ids; then the counters, by the depth of their loops.
type box [numSlots]interval

const (
	localSlots   = 3
	counterSlots = 6
	numSlots     = counterSlots + access.MaxLoopDepth
)

// wholeBox leaves out nothing.
var wholeBox = func() (b box) {
	for i := range b {
		b[i] = interval{0, infinite}
	}
	return b
}()

// A mark is a state of the solver that undo returns to.
type mark struct {
	vars, terms, facts, quotients, loops int32
	knownTrail, valueTrail, varTrail     int32
	inexact, doubtful                    bool
}

func (s *solver) mark() mark {
	return mark{
		int32(len(s.vars)), int32(len(s.terms)), int32(len(s.facts)), int32(len(s.quotients)), int32(s.loops),
		int32(len(s.knownTrail)), int32(len(s.valueTrail)), int32(len(s.varTrail)),
		s.inexact, s.doubtful,
	}
}

func (s *solver) undo(m mark) {
	for _, node := range s.knownTrail[m.knownTrail:] {
		s.known[node] = false
	}
	for i := len(s.valueTrail) - 1; i >= int(m.valueTrail); i-- {
		s.values[s.valueTrail[i].node] = s.valueTrail[i].old
	}
	for i := len(s.varTrail) - 1; i >= int(m.varTrail); i-- {
		s.vars[s.varTrail[i].v].interval = s.varTrail[i].old
	}
	s.vars, s.terms, s.facts, s.quotients = s.vars[:m.vars], s.terms[:m.terms], s.facts[:m.facts], s.quotients[:m.quotients]
	s.knownTrail, s.valueTrail, s.varTrail = s.knownTrail[:m.knownTrail], s.valueTrail[:m.valueTrail], s.varTrail[:m.varTrail]
	s.loops, s.inexact, s.doubtful = int(m.loops), m.inexact, m.doubtful
}

// ask begins a new question about a launch.
func (s *solver) ask(l Launch, endless bool) {
	s.launch, s.endless, s.steps = l, endless, 0
	s.begin(&wholeBox)
}

// begin goes back to the kernel's start, for the work-items of a box.
func (s *solver) begin(b *box) {
	s.undo(mark{})
	for d := range 3 {
		ids := interval{int64(s.launch.Offset[d]), int64(s.launch.Offset[d] + s.launch.Global[d] - s.launch.Short[d] - 1)}
		locals := single(0)
		if s.inGroups(d) {
			ids, locals = interval{0, int64(s.launch.Global[d]/s.launch.Local[d] - 1)}, interval{0, int64(s.launch.Local[d] - 1)}
		}
		if s.endless && d < s.launch.Dims && s.asked[d] {
			ids.hi = infinite
		}
		s.slots[d] = s.newVariable(ids.meet(b[d]), access.IDDep(d))
		s.slots[localSlots+d] = s.newVariable(locals.meet(b[localSlots+d]), access.IDDep(d))
	}
}

// inGroups reports whether a dimension's variables are the group's id and the local one, or else the global id.
func (s *solver) inGroups(d int) bool {
	return s.launch.Local[d] > 0 && s.uses&((access.LocalIDDep|access.GroupIDDep)<<d) != 0
}

func (s *solver) newVariable(r interval, deps access.Deps) int32 {
	s.vars = append(s.vars, variable{r, deps})
	return int32(len(s.vars) - 1)
}

// narrow confines a variable, and reports false if nothing is left of it.
func (s *solver) narrow(v int32, r interval) bool {
	old := s.vars[v].interval
	if r = old.meet(r); r != old {
		s.varTrail = append(s.varTrail, savedRange{v, old})
		s.vars[v].interval = r
	}
	return !r.empty()
}

func (s *solver) remember(node access.Ref, v value) {
	if s.known[node] {
		s.valueTrail = append(s.valueTrail, savedValue{node, s.values[node]})
	} else {
		s.known[node], s.knownTrail = true, append(s.knownTrail, node)
	}
	s.values[node] = v
}

// atom returns a value that is a new variable.
func (s *solver) atom(r interval, node access.Ref) value {
	return value{form: s.formOf(s.newVariable(r, s.deps[node])), interval: r}
}

// anything returns any value of a node's type.
func (s *solver) anything(node access.Ref) value {
	v := s.atom(rangeOf(s.Nodes[node].Type), node)
	v.normal = true
	return v
}

func (s *solver) number(n int64, node access.Ref) value {
	if !isExact(n) {
		v := s.atom(single(n), node)
		v.normal = true
		return v
	}
	return value{form: form{constant: n}, interval: interval{n, n}}
}

// variableValue returns a variable, or its only value.
func (s *solver) variableValue(v int32) value {
	r := s.vars[v].interval
	if r.isSingle() && isExact(r.lo) {
		return value{form: form{constant: r.lo}, interval: r}
	}
	return value{form: s.formOf(v), interval: r}
}

// quickRange returns v's range without the help of facts.
func (s *solver) quickRange(v value) interval {
	if v.count == 0 {
		return single(v.constant)
	}
	return s.span(v.form).meet(v.interval)
}

// tightRange returns v's range with the help of facts.
func (s *solver) tightRange(v value) interval {
	r := s.quickRange(v)
	if len(s.facts) == 0 || v.count < 2 {
		return r
	}
	return r.meet(interval{-s.tightUpper(-1, v.form), s.tightUpper(1, v.form)})
}

// rangeWithin returns v's range, and spares the work for a tight one if the quick one lies within enough.
func (s *solver) rangeWithin(v value, enough interval) interval {
	if r := s.quickRange(v); r.within(enough) {
		return r
	}
	return s.tightRange(v)
}

// enter goes into a scope from its parent, and reports false if nothing reaches it.
func (s *solver) enter(scope int32, b *box) bool {
	c := s.Scopes[scope]
	if c.Loop {
		slot := counterSlots + s.loops
		s.enterLoop(c.Cond)
		return s.narrow(s.slots[slot], b[slot]) && (b[slot] == wholeBox[slot] || s.propagate())
	}
	if s.deps[c.Cond]&access.OpaqueDep != 0 && s.truth(c.Cond) != yes {
		s.doubtful, s.inexact = true, true
	}
	return s.assume(c.Cond, true)
}

// reach goes from the kernel's start into a scope.
func (s *solver) reach(scope int32, b *box) bool {
	return scope == 0 || s.reach(s.Scopes[scope].Parent, b) && s.enter(scope, b)
}

// walk calls visit for each access, in its scope, that something may reach. It keeps out of the scopes that
// hold none of the wanted kind.
func (s *solver) walk(scope int32, wanted holds, visit func(i int, a *access.Access)) {
	for i := s.scopes[scope].first; i < s.scopes[scope].last; i++ {
		if a := &s.Accesses[i]; wanted == anyAccess || s.isStore(a) {
			visit(int(i), a)
		}
	}
	for child := scope + 1; child < s.scopes[scope].end; child = s.scopes[child].end {
		if s.scopes[child].holds < wanted {
			continue
		}
		m := s.mark()
		if s.enter(child, &wholeBox) {
			s.walk(child, wanted, visit)
		}
		s.undo(m)
	}
}
