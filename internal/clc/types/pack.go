package types

import (
	"regexp"
	"sort"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// A packChange is a #pragma pack: from a token on, no member is aligned to more than most, unless that is 0.
type packChange struct {
	from, most int
	// unknown is a pragma whose effect on layouts isn't known. No change follows it.
	unknown *cpp.Pragma
}

// packForm is the forms that all compilers read alike, with tokens joined by spaces.
var packForm = regexp.MustCompile(`^pack \( (|show |[0-9]\w* |(push|pop) (, [A-Za-z_]\w* )?(, [0-9]\w* )?)\)$`)

func packChanges(src *cpp.Result) (changes []packChange) {
	var s packState
	for i, p := range src.Pragmas {
		switch p.Args[0].Text {
		case "pack":
			var words []string
			for _, t := range p.Args {
				words = append(words, t.Text)
			}
			if packForm.MatchString(strings.Join(words, " ")) {
				s.obey(p.Args[2 : len(p.Args)-1])
				changes = append(changes, packChange{from: p.Before, most: s.most})
				continue
			}
			fallthrough
		case "options", "align", "ms_struct", "scalar_storage_order":
			return append(changes, packChange{from: p.Before, unknown: &src.Pragmas[i]})
		}
	}
	return changes
}

// unknownLayoutAt returns the pragma that keeps layouts from being known at a token, or nil.
func unknownLayoutAt(changes []packChange, at int) *cpp.Pragma {
	if n := len(changes); n > 0 && changes[n-1].from <= at {
		return changes[n-1].unknown
	}
	return nil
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
