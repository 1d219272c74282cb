package instrument

import (
	"slices"
	"sort"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// An edit puts a text in the place of some tokens, or before a token if its span is empty.
type edit struct {
	syntax.Span
	text string
}

func replace(n syntax.Node, text string) edit { return edit{n.Tokens(), text} }

func insert(before int, text string) edit { return edit{syntax.Span{Start: before, End: before}, text} }

// splice spells some tokens and the pragmas between them, with edits that don't overlap.
func (p *program) splice(s syntax.Span, edits ...edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.Start - b.Start })
	var b strings.Builder
	for i := s.Start; i < s.End; {
		for len(edits) > 0 && edits[0].Empty() && edits[0].Start == i {
			b.WriteString(edits[0].text)
			edits = edits[1:]
		}
		if i > s.Start {
			b.WriteString(p.pragmasBefore(i, func(pragma cpp.Pragma) bool { return isKept(pragma) && (i != p.opened || !setsMode(pragma)) }))
		}
		text, next := p.File.Text(i), i+1
		if len(edits) > 0 && edits[0].Start == i {
			text, next, edits = edits[0].text, edits[0].End, edits[1:]
		}
		b.WriteString(text)
		if i = next; i < s.End {
			b.WriteByte(separator(text))
		}
	}
	if p.written += b.Len(); p.written > maxText {
		refuse(s.Start, "code that is nested too deeply")
	}
	return b.String()
}

// separator keeps lines short, for the sake of a compiler's messages.
func separator(after string) byte {
	if after == ";" || after == "{" {
		return '\n'
	}
	return ' '
}

// spell returns a node as it stands in the source.
func (p *program) spell(n syntax.Node) string { return p.splice(n.Tokens()) }

// quote returns a node as a message shows it.
func (p *program) quote(n syntax.Node) string {
	const longest = 24 // tokens
	var b strings.Builder
	s := n.Tokens()
	for i := s.Start; i < min(s.End, s.Start+longest); i++ {
		if i > s.Start && p.File.Src.Tokens[i].Kind == cpp.Ident && p.File.Src.Tokens[i-1].Kind == cpp.Ident {
			b.WriteByte(' ')
		}
		b.WriteString(p.File.Text(i))
	}
	if s.End-s.Start > longest {
		b.WriteString("...")
	}
	return b.String()
}

// pragmasBefore returns, as lines, the wanted ones among the pragmas directly before a token.
func (p *program) pragmasBefore(at int, wanted func(cpp.Pragma) bool) (lines string) {
	all := p.File.Src.Pragmas
	for i := sort.Search(len(all), func(i int) bool { return all[i].Before >= at }); i < len(all) && all[i].Before == at; i++ {
		if wanted(all[i]) {
			lines += "\n" + all[i].String() + "\n"
		}
	}
	return lines
}

// isKept reports whether a pragma goes into the new text. The others change no result, and may name macros, which are gone.
func isKept(p cpp.Pragma) bool {
	switch p.Args[0].Text {
	case "pack", "nounroll":
		return true
	case "unroll":
		return !slices.ContainsFunc(p.Args[1:], func(t cpp.Token) bool { return t.Kind == cpp.Ident })
	}
	return setsMode(p)
}

// setsMode reports whether a pragma is one that must come first in its block.
func setsMode(p cpp.Pragma) bool {
	first := p.Args[0].Text
	return first == "OPENCL" || first == "STDC" || first == "clang" && len(p.Args) > 1 && p.Args[1].Text == "fp"
}
