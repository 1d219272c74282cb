package types

import (
	"sort"

	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// A packChange is a #pragma pack: from a token on, no member is aligned to more than most, unless that is 0.
type packChange struct{ from, most int }

func packChanges(src *cpp.Result) (changes []packChange) {
	var s packState
	for _, p := range src.Pragmas {
		if p.Args[0].Text == "pack" && len(p.Args) >= 3 {
			s.obey(p.Args[2 : len(p.Args)-1])
			changes = append(changes, packChange{p.Before, s.most})
		}
	}
	return changes
}

func packingAt(changes []packChange, at int) int {
	n := sort.Search(len(changes), func(i int) bool { return changes[i].from > at })
	if n == 0 {
		return 0
	}
	return changes[n-1].most
}

type packState struct {
	most  int
	stack []savedPack
}

type savedPack struct {
	label string
	most  int
}

func (s *packState) obey(args []cpp.Token) {
	var action, label string
	most := -1
	for i, t := range args {
		switch {
		case t.Kind == cpp.Number:
			v, ok := cpp.Literal(t)
			if !ok || v.N < 0 || v.N > 16 || v.N&(v.N-1) != 0 {
				return // compilers warn, and ignore it
			}
			most = int(v.N)
		case t.Kind == cpp.Ident && i == 0:
			action = t.Text
		case t.Kind == cpp.Ident:
			label = t.Text
		}
	}
	switch action {
	case "":
		s.most = 0
	case "push":
		s.stack = append(s.stack, savedPack{label, s.most})
	case "pop":
		s.pop(label)
	default:
		return
	}
	if most >= 0 {
		s.most = most
	}
}

func (s *packState) pop(label string) {
	for i := len(s.stack) - 1; i >= max(len(s.stack)-maxNesting, 0); i-- {
		if label == "" || s.stack[i].label == label {
			s.most, s.stack = s.stack[i].most, s.stack[:i]
			return
		}
	}
}
