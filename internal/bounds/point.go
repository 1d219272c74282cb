package bounds

import "github.com/oclrun/oclrun/internal/clc/access"

// A point is one work-item in one round of each loop. It evaluates nodes exactly, as the device would.
type point struct {
	*solver
	at [numSlots]int64

	results []result // by node
	stamps  []uint32 // a result holds if its stamp is the current one
	stamp   uint32
}

// moved forgets the results.
func (p *point) moved() {
	if p.results == nil {
		p.results, p.stamps = make([]result, len(p.Nodes)), make([]uint32, len(p.Nodes))
	}
	p.stamp++
	if p.stamp == 0 {
		clear(p.stamps)
		p.stamp = 1
	}
}

// workItem returns the global ids.
func (p *point) workItem() (ids [3]int) {
	for d := range ids {
		ids[d] = int(p.at[d])
		if p.inGroups(d) {
			ids[d] = p.launch.Offset[d] + int(p.at[d])*p.launch.Local[d] + int(p.at[localSlots+d])
		}
	}
	return ids
}

// exists reports whether the work-item isn't one of those that a last group lacks.
func (p *point) exists() bool {
	for d, id := range p.workItem() {
		if l := &p.launch; l.Short[d] > 0 && id-l.Offset[d] >= l.Global[d]-l.Short[d] {
			return false
		}
	}
	return true
}

func (p *point) eval(node access.Ref) result {
	if p.deps[node] == 0 {
		return p.args.results[node]
	}
	if p.stamps[node] != p.stamp {
		p.steps++
		n := &p.Nodes[node]
		if n.Op.Operands() == 0 {
			p.results[node] = p.leaf(n)
		} else {
			p.results[node] = p.args.operate(n, p.Nodes[n.A].Type, p.eval(n.A), p.eval(n.B), p.eval(n.C))
		}
		p.stamps[node] = p.stamp
	}
	return p.results[node]
}

func (p *point) leaf(n *access.Node) result {
	l, d := &p.launch, n.N
	var v int
	switch {
	case n.Op == access.Counter:
		return result{n: p.at[counterSlots+d]}
	case n.Op == access.WorkDim:
		v = l.Dims
	case n.Op == access.GlobalID:
		v = p.workItem()[d]
	case n.Op == access.GlobalOffset:
		v = l.Offset[d]
	case n.Op == access.GlobalSize:
		v = l.Global[d] - l.Short[d]
	case n.Op == access.Opaque || l.Local[d] == 0:
		return result{flaw: unknown}
	case n.Op == access.LocalID:
		return result{n: p.at[localSlots+d]}
	case n.Op == access.GroupID:
		return result{n: p.at[d]}
	case n.Op == access.LocalSize && l.Short[d] > 0 && p.workItem()[d]-l.Offset[d] >= l.Global[d]-l.Local[d]:
		return result{flaw: unknown} // the node also stands for get_enqueued_local_size
	case n.Op == access.LocalSize:
		v = l.Local[d]
	default:
		v = l.Global[d] / l.Local[d]
	}
	return result{n: int64(v)}
}

// reaches tells whether the point gets into a scope, and in how many loops that lies. If its flaw isn't sound,
// the answer is that for wrapped arithmetic. It leaves the solver in another state.
func (p *point) reaches(scope int32) (r result, loops int) {
	if scope == 0 {
		return result{n: access.Truth(p.exists())}, 0
	}
	s := p.Scopes[scope]
	r, loops = p.reaches(s.Parent)
	if r.n == 0 {
		return r, loops
	}
	var own result
	if s.Loop {
		own = p.passesEarlierRounds(s.Cond, loops)
		loops++
	} else {
		own = p.eval(s.Cond)
	}
	if own.n == 0 && own.flaw == sound {
		return own, loops
	}
	return result{access.Truth(own.n != 0), max(r.flaw, spoil(own.flaw))}, loops
}

// passesEarlierRounds tells whether a loop's condition holds in every round before the point's.
func (p *point) passesEarlierRounds(cond access.Ref, depth int) result {
	const few = 64
	round := &p.at[counterSlots+depth]
	last := *round
	if last > few {
		return p.provesEarlierRounds(cond, depth)
	}
	all := result{n: 1}
	for *round = 0; *round < last && all.n != 0; *round++ {
		p.moved()
		r := p.eval(cond)
		all = result{r.n, max(all.flaw, r.flaw)}
	}
	*round = last
	p.moved()
	return all
}

// provesEarlierRounds has the solver look at all of them at once.
func (p *point) provesEarlierRounds(cond access.Ref, depth int) result {
	var b box
	for slot, at := range p.at {
		b[slot] = single(at)
	}
	b[counterSlots+depth] = interval{0, p.at[counterSlots+depth] - 1}
	p.begin(&b)
	for ; p.loops <= depth; p.loops++ {
		p.slots[counterSlots+p.loops] = p.newVariable(b[counterSlots+p.loops], access.CounterDep(p.loops))
	}
	switch p.truth(cond) {
	case yes:
		return result{n: 1}
	case no:
		return result{}
	}
	return result{flaw: unknown}
}
