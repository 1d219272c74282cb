package access

import (
	"fmt"
	"strings"
)

// String prints the accesses inside their scopes. Offsets are in bytes.
func (k *Kernel) String() string {
	var b strings.Builder
	depth, accesses := make([]int, len(k.Scopes)), k.Accesses
	for i, s := range k.Scopes {
		if i > 0 {
			depth[i] = depth[s.Parent] + 1
			keyword := "if"
			if s.Loop {
				keyword = "repeat while"
			}
			fmt.Fprintf(&b, "%s%s %s\n", strings.Repeat("  ", depth[i]-1), keyword, k.Format(s.Cond))
		}
		for ; len(accesses) > 0 && int(accesses[0].Scope) == i; accesses = accesses[1:] {
			fmt.Fprintf(&b, "%s%s\n", strings.Repeat("  ", depth[i]), k.describe(accesses[0]))
		}
	}
	for _, a := range k.Arrays {
		if a.Lost {
			fmt.Fprintf(&b, "%s is lost\n", a.Name)
		}
	}
	return b.String()
}

func (k *Kernel) describe(a Access) string {
	array, verb := k.Arrays[a.Array], "read"
	if a.Write {
		verb = "write"
	}
	switch array.Kind {
	case Anywhere:
		return "write elsewhere"
	case IDType:
		return fmt.Sprintf("keep %s in %s", k.Format(a.Offset), array.Name)
	case Image:
		return fmt.Sprintf("%s %s at %c = %s", verb, array.Name, "xyz"[a.Axis], k.Format(a.Offset))
	}
	return fmt.Sprintf("%s %d of %s at %s", verb, a.Width, array.Name, k.Format(a.Offset))
}

var opNames = [numOps]string{
	Counter: "round", Present: "present", GlobalID: "id", LocalID: "local_id", GroupID: "group_id", GlobalSize: "size",
	NumGroups: "groups", LocalSize: "local_size", GlobalOffset: "offset", WorkDim: "dims",
	Add: "+", Sub: "-", Mul: "*", Mul24: "*24", Div: "/", Rem: "%", Shl: "<<", Shr: ">>", And: "&", Or: "|", Xor: "^",
	Min: "min", Max: "max", Less: "<", Equal: "==", All: "&&", Any: "||", Grow: "*", Shrink: "/", FloatLess: "<.", FloatEqual: "==.",
}

// Format prints an expression. A long one is cut short, since shared operands may make it huge.
func (k *Kernel) Format(r Ref) string {
	room := 200
	return k.format(r, &room)
}

func (k *Kernel) format(r Ref, room *int) string {
	*room--
	if *room < 0 {
		return "..."
	}
	n := k.Nodes[r]
	param, at := n.Unpair()
	switch n.Op {
	case Const:
		return fmt.Sprint(n.N)
	case Opaque:
		return fmt.Sprint("data", r)
	case Scalar:
		return strings.TrimSuffix(fmt.Sprintf("arg%d@%d", param, at), "@0")
	case ImageSize:
		return fmt.Sprintf("arg%d.%c", param, "whd"[at])
	case Convert:
		return fmt.Sprintf("%v(%s)", n.Type, k.format(n.A, room))
	case Not:
		return "!" + k.format(n.A, room)
	case Grow, Shrink:
		return fmt.Sprintf("(%s %s %d**%s)", k.format(n.A, room), opNames[n.Op], n.N, k.format(n.B, room))
	case Select:
		return fmt.Sprintf("(%s ? %s : %s)", k.format(n.A, room), k.format(n.B, room), k.format(n.C, room))
	}
	if n.Op.Operands() == 0 {
		return fmt.Sprint(opNames[n.Op], n.N)
	}
	return fmt.Sprintf("(%s %s %s)", k.format(n.A, room), opNames[n.Op], k.format(n.B, room))
}
