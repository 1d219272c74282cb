package access

import (
	"errors"
	"fmt"
	"math/bits"
)

// Check returns an error unless the record is well formed for a kernel with so many parameters. One that
// passes can be evaluated without a panic, so a record from a file must be checked.
func (k *Kernel) Check(params int) error {
	switch {
	case len(k.Nodes) == 0 || len(k.Scopes) == 0 || len(k.Arrays) == 0 || k.Arrays[Elsewhere].Kind != Anywhere:
		return errors.New("it lacks its first entries")
	case k.Nodes[0] != (Node{}) || k.Scopes[0] != (Scope{}):
		return errors.New("its first entries aren't empty")
	case len(k.Nodes) > MaxNodes || len(k.Scopes) > MaxScopes || len(k.Accesses) > MaxAccesses:
		return errors.New("it is too large")
	}
	depth := make([]int, len(k.Nodes))
	for i := 1; i < len(k.Nodes); i++ {
		n := k.Nodes[i]
		if !k.wellFormed(n, Ref(i), params) {
			return fmt.Errorf("node %d is malformed", i)
		}
		depth[i] = 1 + max(depth[n.A], depth[n.B], depth[n.C])
		if depth[i] > MaxNodeDepth {
			return fmt.Errorf("node %d lies too deep", i)
		}
	}
	for i, a := range k.Arrays {
		named := a.Kind == Argument || a.Kind == Image
		if a.Kind > IDType || a.Elem < 1 || a.Size < 0 || a.Param < 0 || named && a.Param >= params {
			return fmt.Errorf("array %d is malformed", i)
		}
	}
	loops, err := k.checkScopes()
	if err != nil {
		return err
	}
	deps, previous := k.Deps(), int32(0)
	for i, a := range k.Accesses {
		switch {
		case !inRange(a.Array, len(k.Arrays)) || !inRange(a.Scope, len(k.Scopes)) || !inRange(a.File, len(k.Files)):
		case a.Scope < previous || !k.isNode(a.Offset) || a.Width < 1 || a.Width > 1<<32 || a.Axis > 2:
		case loopsNeeded(deps[a.Offset]) <= loops[a.Scope]:
			previous = a.Scope
			continue
		}
		return fmt.Errorf("access %d is malformed", i)
	}
	return nil
}

func inRange(i int32, n int) bool { return i >= 0 && int(i) < n }

func (k *Kernel) isNode(r Ref) bool { return r > 0 && int(r) < len(k.Nodes) }

// loopsNeeded returns how many loops must lie around a node.
func loopsNeeded(d Deps) int { return bits.Len32(uint32(d / firstCounterDep)) }

func (k *Kernel) wellFormed(n Node, self Ref, params int) bool {
	if width := n.Type.Bits(); n.Op >= numOps || width != 8 && width != 16 && width != 32 && width != 64 {
		return false
	}
	for i, operand := range [...]Ref{n.A, n.B, n.C} {
		if operand < 0 || operand >= self || (operand != 0) != (i < n.Op.Operands()) {
			return false
		}
	}
	param, at := n.Unpair()
	switch n.Op {
	case Opaque:
		return uint8(n.N) <= MaxLoopDepth
	case Counter:
		return n.N >= 0 && n.N < MaxLoopDepth
	case Scalar:
		return param >= 0 && param < params
	case Present:
		return n.N >= 0 && n.N < int64(params)
	case ImageSize:
		return param >= 0 && param < params && at < 3
	case GlobalID, LocalID, GroupID, GlobalSize, NumGroups, LocalSize, GlobalOffset:
		return n.N >= 0 && n.N < 3
	case Grow, Shrink:
		return n.N >= 2 && n.N <= 1<<31 && k.Nodes[n.B].Op == Counter
	}
	return true
}

// checkScopes returns how many loops each scope lies in, itself included.
func (k *Kernel) checkScopes() (loops []int, err error) {
	deps := k.Deps()
	loops = make([]int, len(k.Scopes))
	path := []int32{0} // from the first scope to the latest
	for i := 1; i < len(k.Scopes); i++ {
		s := k.Scopes[i]
		for len(path) > 0 && path[len(path)-1] != s.Parent {
			path = path[:len(path)-1]
		}
		if len(path) == 0 || len(path) > MaxScopeDepth || !k.isNode(s.Cond) {
			return nil, fmt.Errorf("scope %d is malformed", i)
		}
		path, loops[i] = append(path, int32(i)), loops[s.Parent]
		if s.Loop {
			loops[i]++
		}
		if loops[i] > MaxLoopDepth || loopsNeeded(deps[s.Cond]) > loops[i] {
			return nil, fmt.Errorf("scope %d counts a loop that it doesn't lie in", i)
		}
	}
	return loops, nil
}
