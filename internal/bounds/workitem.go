package bounds

import "github.com/oclrun/oclrun/internal/clc/access"

func (s *solver) leaf(node access.Ref) value {
	n, l := &s.Nodes[node], &s.launch
	d := int(n.N)
	switch n.Op {
	case access.Counter:
		return s.variableValue(s.slots[counterSlots+d])
	case access.GlobalID:
		return s.globalID(d, node)
	case access.GlobalOffset:
		return s.number(int64(l.Offset[d]), node)
	case access.WorkDim:
		return s.number(int64(l.Dims), node)
	case access.Scalar:
		if param, _ := n.Unpair(); s.args.list[param].Varies {
			return s.atom(interval{s.args.list[param].Least, s.args.list[param].Most}, node)
		}
	case access.LocalID, access.GroupID, access.LocalSize, access.GlobalSize, access.NumGroups:
		return s.geometry(n.Op, d, node)
	}
	return s.anything(node)
}

func (s *solver) globalID(d int, node access.Ref) value {
	id := s.variableValue(s.slots[d])
	if !s.inGroups(d) {
		return id
	}
	first := s.sum(s.number(int64(s.launch.Offset[d]), node), int64(s.launch.Local[d]), id, node)
	return s.sum(first, 1, s.variableValue(s.slots[localSlots+d]), node)
}

// geometry returns what a work-item function gives, or its range if the launch leaves that open.
func (s *solver) geometry(op access.Op, d int, node access.Ref) value {
	global, local := int64(s.launch.Global[d]), int64(s.launch.Local[d])
	if s.endless && d < s.launch.Dims {
		global = infinite
	}
	switch short := int64(s.launch.Short[d]); {
	case op == access.LocalSize && short > 0:
		return s.atom(interval{local - short, local}, node)
	case op == access.GlobalSize && short > 0:
		return s.number(global-short, node)
	case op == access.LocalID && local > 0:
		return s.variableValue(s.slots[localSlots+d])
	case op == access.GroupID && local > 0:
		return s.variableValue(s.slots[d])
	case op == access.LocalSize && local > 0:
		return s.number(local, node)
	case op == access.GlobalSize && global < infinite:
		return s.number(global, node)
	case op == access.NumGroups && global < infinite && local > 0:
		return s.number(global/local, node)
	case op == access.LocalID, op == access.GroupID:
		return s.atom(interval{0, addUpper(global, -1)}, node)
	}
	return s.atom(interval{1, global}, node)
}
