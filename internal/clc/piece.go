package clc

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// A Piece is a declaration at file scope, or a pragma, with its macros expanded.
type Piece struct {
	Text string
	// Line is the #line directive for a declaration, and "" for a pragma.
	Line string
}

// Pieces returns a library in a form that can stand ahead of other sources in one text. It defines no macro,
// its static names start with prefix, and its pragmas end with it.
func (u *Unit) Pieces(prefix string) []Piece {
	s := speller{Unit: u, prefix: prefix, private: u.statics(), pragmas: u.File.Src.Pragmas, resets: map[string]bool{}}
	var pieces []Piece
	for i := range u.Externals {
		e := &u.Externals[i]
		pieces = append(pieces, Piece{Text: s.pragmasBefore(e.Start)})
		at := u.Position(e.Start)
		pieces = append(pieces, Piece{s.external(e), fmt.Sprintf("#line %d %s\n", at.Line, cpp.Quote(at.File))})
	}
	for _, reset := range []string{resetPack, resetContraction} {
		if s.resets[reset] {
			pieces = append(pieces, Piece{Text: reset})
		}
	}
	return pieces
}

// statics tells of each name at file scope whether it is static.
func (u *Unit) statics() map[string]bool {
	static := map[string]bool{}
	for i := range u.Externals {
		e := &u.Externals[i]
		for _, d := range e.Declared {
			static[d.Name] = static[d.Name] || e.Static
		}
		if !e.Body.Empty() {
			u.BodyOf(e) // for the objects of its names
		}
	}
	return static
}

// namesOneOf reports whether a token is one of some names. A member has no object, and so is none: other
// sources share its struct.
func (u *Unit) namesOneOf(at int, names map[string]bool) bool {
	o := u.ObjectAt(at)
	return o != nil && o.Name == u.File.Text(at) && names[o.Name]
}

const (
	resetPack        = "#pragma pack()\n"
	resetContraction = "#pragma OPENCL FP_CONTRACT DEFAULT\n"
)

type speller struct {
	*Unit
	prefix  string
	private map[string]bool
	pragmas []cpp.Pragma // those yet to be written
	resets  map[string]bool
	// replaced has the texts that stand in for some tokens.
	replaced map[int]string
}

func (s *speller) text(at int) string { return cmp.Or(s.replaced[at], s.File.Text(at)) }

func (s *speller) external(e *types.External) string {
	var b strings.Builder
	for at := e.Start; at < max(e.End, e.Body.End); at++ {
		b.WriteString(s.pragmasBefore(at))
		if s.namesOneOf(at, s.private) {
			b.WriteString(s.prefix)
		}
		b.WriteString(s.text(at) + " ")
	}
	if e.Body.Empty() {
		b.WriteByte(';')
	}
	return b.String() + "\n"
}

// pragmasBefore leaves out hints such as unroll, whose operands may be macros.
func (s *speller) pragmasBefore(at int) (text string) {
	for ; len(s.pragmas) > 0 && s.pragmas[0].Before <= at; s.pragmas = s.pragmas[1:] {
		switch p := s.pragmas[0]; p.Args[0].Text {
		case "pack", "options", "align":
			s.resets[resetPack] = true
			text += "\n" + p.String() + "\n"
		case "OPENCL", "STDC":
			s.resets[resetContraction] = s.resets[resetContraction] || strings.Contains(p.String(), "FP_CONTRACT")
			text += "\n" + p.String() + "\n"
		}
	}
	return text
}
