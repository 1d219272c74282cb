package symbolic

import "github.com/oclrun/oclrun/internal/clc/access"

// A scope is an access.Scope while the record is being made.
type scope struct {
	parent *scope
	depth  int
	loop   bool
	cond   access.Ref

	// These are for finish, which lists a scope's children and accesses, the latest first.
	child, sibling *scope
	access         *recorded
	used           bool
}

// A state is a way in which control reaches the code that runs.
type state struct {
	scope *scope  // nil if control never gets here
	vars  []value // of the current function, by slot
}

func (s state) dead() bool { return s.scope == nil }

// fork returns a copy of the current state.
func (x *run) fork() state {
	if x.dead() {
		return state{}
	}
	x.spend(len(x.vars) / 8)
	vars := x.newVars(len(x.vars))
	copy(vars, x.vars)
	return state{x.scope, vars}
}

// leave returns the current state, which ends here.
func (x *run) leave() state {
	s := x.state
	x.state = state{}
	return s
}

func (x *run) push(cond access.Ref, loop bool) {
	if x.scope.depth == access.MaxScopeDepth {
		panic(tooHard{})
	}
	x.scope = x.newScope(scope{parent: x.scope, depth: x.scope.depth + 1, loop: loop, cond: cond})
}

// assume narrows the current state to where a truth holds.
func (x *run) assume(cond access.Ref) {
	switch {
	case x.dead(), x.is(cond, 1):
	case x.is(cond, 0):
		x.leave()
	default:
		x.push(cond, false)
	}
}

// since returns the truth under which control gets from one scope to another inside it, with no loop between.
func (x *run) since(outer, inner *scope) access.Ref {
	if inner == outer {
		return x.truth(true)
	}
	x.spend(1)
	return x.all(x.since(outer, inner.parent), inner.cond)
}

func commonScope(a, b *scope) *scope {
	for a != b {
		if a.depth < b.depth {
			a, b = b, a
		}
		a = a.parent
	}
	return a
}

// join makes the current state one that control also reaches as other. The two exclude each other, and lie in
// the same loops. It uses other up, and returns the truth that tells, afterwards, that control came as other.
func (x *run) join(other state) access.Ref {
	if other.dead() {
		return x.truth(false)
	}
	if x.dead() {
		x.state = other
		return x.truth(true)
	}
	common := commonScope(x.scope, other.scope)
	mine, theirs := x.since(common, x.scope), x.since(common, other.scope)
	x.spend(len(x.vars) / 8)
	for i := range x.vars {
		if x.vars[i] != other.vars[i] {
			x.vars[i] = x.mergeVariable(theirs, other.vars[i], x.vars[i])
		}
	}
	x.recycle(other)
	x.scope = common
	x.assume(x.any(theirs, mine))
	return theirs
}

// mergeVariable is mergeValues for a variable, which on one side may be out of scope or without a value. To
// use it after that side would be undefined, so the other side's value will do.
func (x *run) mergeVariable(cond access.Ref, a, b value) value {
	switch {
	case a.kind == unset:
		return b
	case b.kind == unset:
		return a
	}
	return x.mergeValues(cond, a, b)
}
