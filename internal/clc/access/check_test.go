package access

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

// sample returns the record of "for (ulong j = 0; j < n; j++) a[j] = 0", for a char *a and a ulong n.
func sample() *Kernel {
	return &Kernel{
		Nodes: []Node{
			{},
			{Op: Counter, Type: Ulong},
			{Op: Scalar, Type: Ulong, N: Pair(1, 0)},
			{Op: Less, Type: Int, A: 1, B: 2},
		},
		Scopes:   []Scope{{}, {Loop: true, Cond: 3}, {Parent: 1, Cond: 3}},
		Arrays:   []Array{{Kind: Anywhere, Elem: 1}, {Kind: Argument, Name: "a", Elem: 1, Global: true}},
		Accesses: []Access{{Array: 1, Scope: 2, Offset: 1, Width: 1, Write: true}},
		Files:    []string{"t.cl"},
	}
}

func TestCheck(t *testing.T) {
	if err := sample().Check(2); err != nil {
		t.Fatal(err)
	}
	node := func(n Node) func(*Kernel) { return func(k *Kernel) { k.Nodes = append(k.Nodes, n) } }
	nest := func(depth int, loop bool) func(*Kernel) {
		return func(k *Kernel) {
			for range depth {
				k.Scopes = append(k.Scopes, Scope{Parent: int32(len(k.Scopes) - 1), Loop: loop, Cond: 3})
			}
		}
	}
	for _, test := range []struct {
		name   string
		damage func(*Kernel)
		want   string
	}{
		{"no nodes", func(k *Kernel) { k.Nodes = nil }, "first entries"},
		{"no scopes", func(k *Kernel) { k.Scopes = nil }, "first entries"},
		{"no Elsewhere", func(k *Kernel) { k.Arrays = k.Arrays[1:] }, "first entries"},
		{"too many nodes", func(k *Kernel) { k.Nodes = make([]Node, MaxNodes+1) }, "too large"},
		{"a first node with operands", func(k *Kernel) { k.Nodes[0].A = 99 }, "first entries"},
		{"a first scope with a parent", func(k *Kernel) { k.Scopes[0].Parent = 99 }, "first entries"},
		{"a first scope with a condition", func(k *Kernel) { k.Scopes[0].Cond = 99 }, "first entries"},

		{"an unknown operator", node(Node{Op: numOps, Type: Int}), "node 4"},
		{"an unknown type", node(Node{Op: Const, Type: 7}), "node 4"},
		{"its own operand", node(Node{Op: Not, Type: Int, A: 4}), "node 4"},
		{"a negative operand", node(Node{Op: Not, Type: Int, A: -1}), "node 4"},
		{"a missing operand", node(Node{Op: Add, Type: Ulong, A: 1}), "node 4"},
		{"an operand too many", node(Node{Op: Const, Type: Int, C: 1}), "node 4"},
		{"a fourth dimension", node(Node{Op: GlobalID, Type: Ulong, N: 3}), "node 4"},
		{"a fourth axis", node(Node{Op: ImageSize, Type: Int, N: Pair(0, 3)}), "node 4"},
		{"a scalar of no parameter", node(Node{Op: Scalar, Type: Int, N: Pair(2, 0)}), "node 4"},
		{"the presence of no parameter", node(Node{Op: Present, Type: Int, N: -1}), "node 4"},
		{"a counter of no loop", node(Node{Op: Counter, Type: Ulong, N: MaxLoopDepth}), "node 4"},
		{"data in too many loops", node(Node{Op: Opaque, Type: Int, N: MaxLoopDepth + 1}), "node 4"},
		{"growth by 1", node(Node{Op: Grow, Type: Ulong, A: 2, B: 1, N: 1}), "node 4"},
		{"growth without a counter", node(Node{Op: Grow, Type: Ulong, A: 2, B: 2, N: 2}), "node 4"},
		{"a deep expression", func(k *Kernel) {
			for range MaxNodeDepth {
				k.Nodes = append(k.Nodes, Node{Op: Not, Type: Int, A: Ref(len(k.Nodes) - 1)})
			}
		}, "too deep"},

		{"an unknown kind of array", func(k *Kernel) { k.Arrays[1].Kind = IDType + 1 }, "array 1"},
		{"an empty element", func(k *Kernel) { k.Arrays[1].Elem = 0 }, "array 1"},
		{"a negative size", func(k *Kernel) { k.Arrays[1].Size = -1 }, "array 1"},
		{"an array of no parameter", func(k *Kernel) { k.Arrays[1].Param = 2 }, "array 1"},

		{"its own parent", func(k *Kernel) { k.Scopes[2].Parent = 2 }, "scope 2"},
		{"out of preorder", func(k *Kernel) { k.Scopes = append(k.Scopes, Scope{Cond: 2}, Scope{Parent: 1, Cond: 2}) }, "scope 4"},
		{"no condition", func(k *Kernel) { k.Scopes[2].Cond = 0 }, "scope 2"},
		{"a condition outside its loop", func(k *Kernel) { k.Scopes[2].Parent = 0 }, "scope 2 counts"},
		{"deep scopes", nest(MaxScopeDepth, false), "malformed"},
		{"deep loops", nest(MaxLoopDepth, true), "counts"},

		{"no array", func(k *Kernel) { k.Accesses[0].Array = 2 }, "access 0"},
		{"no scope", func(k *Kernel) { k.Accesses[0].Scope = 3 }, "access 0"},
		{"no file", func(k *Kernel) { k.Files = nil }, "access 0"},
		{"no offset", func(k *Kernel) { k.Accesses[0].Offset = 4 }, "access 0"},
		{"no width", func(k *Kernel) { k.Accesses[0].Width = 0 }, "access 0"},
		{"no axis", func(k *Kernel) { k.Accesses[0].Axis = 3 }, "access 0"},
		{"an index outside its loop", func(k *Kernel) { k.Accesses[0].Scope = 0 }, "access 0"},
		{"out of order", func(k *Kernel) { k.Accesses = append(k.Accesses, Access{Array: 1, Offset: 2, Width: 1}) }, "access 1"},
	} {
		k := sample()
		test.damage(k)
		if err := k.Check(2); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want an error with %q", test.name, err, test.want)
		}
	}
}

// Bundles store this form.
func TestJSON(t *testing.T) {
	const want = `{"nodes":[[0,0,0,0,0,0],[2,64,0,0,0,0],[3,64,0,0,0,4294967296],[29,-32,1,2,0,0]],` +
		`"scopes":[{"parent":0,"cond":0},{"parent":0,"loop":true,"cond":3},{"parent":1,"cond":3}],` +
		`"arrays":[{"kind":0,"elem":1},{"kind":1,"name":"a","elem":1,"global":true}],` +
		`"accesses":[{"array":1,"scope":2,"offset":1,"width":1,"write":true,"file":0,"line":0}],"files":["t.cl"]}`
	if got, err := json.Marshal(sample()); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
	k := new(Kernel)
	if err := json.Unmarshal([]byte(want), k); err != nil || !reflect.DeepEqual(k, sample()) {
		t.Errorf("got %+v, %v", k, err)
	}
	if err := json.Unmarshal([]byte("[256,64,0,0,0,0]"), new(Node)); err == nil {
		t.Error("an operator that doesn't fit its byte is accepted")
	}
}
