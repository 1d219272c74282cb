package cpp

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Kind is a class of tokens.
type Kind uint8

// The kinds of token. Keywords are identifiers.
const (
	EOF Kind = iota
	Ident
	Number
	Char
	String
	Punct
	Other // a stray character, or an unclosed quote with the rest of its line
)

// A Token is one preprocessing token. One that comes from a macro's text has the position of the macro's use.
type Token struct {
	Text      string
	Line, Col int32
	file      int32 // index into Result.stretches
	Kind      Kind
	space     bool // white space comes before it
	first     bool // it starts a line
	painted   bool // it named a macro inside that macro's expansion, so it is never expanded
}

// An edit is a line splice or a trigraph, which is replaced before scanning.
type edit struct {
	at      int // offset in the replaced text
	removed int // bytes removed up to and including this edit
	splice  bool
}

// A scanner splits text into tokens. It stays one token ahead.
type scanner struct {
	text      string
	edits     []edit
	nextEdit  int
	off       int
	line      int
	lineStart int

	tok      Token
	start    int    // offset of tok
	eol      int    // if tok starts a line: the offset just past the previous token's line
	eolLine  int    // the number of the line that starts at eol
	comment  string // the comments on the lines directly above tok
	unclosed Token  // the start of a comment that never ends, if Line is set
}

func (s *scanner) init(raw string) {
	*s = scanner{text: raw, line: 1}
	if strings.IndexByte(raw, '\\') >= 0 || strings.Contains(raw, "??") {
		s.text, s.edits = splice(raw)
	}
	s.advance()
}

// splice removes backslash-newlines and replaces trigraphs, which clang honours in OpenCL C.
func splice(raw string) (string, []edit) {
	out := make([]byte, 0, len(raw))
	var edits []edit
	for i := 0; i < len(raw); {
		c, n := raw[i], 1
		if c == '?' && i+2 < len(raw) && raw[i+1] == '?' {
			if k := strings.IndexByte(`=/'()!<>-`, raw[i+2]); k >= 0 {
				c, n = `#\^[]|{}~`[k], 3
			}
		}
		i += n
		if c == '\\' {
			if rest := strings.TrimLeft(raw[i:], " \t\f\v"); strings.HasPrefix(rest, "\n") {
				i = len(raw) - len(rest) + 1
				edits = append(edits, edit{len(out), i - len(out), true})
				continue
			}
		}
		out = append(out, c)
		if n > 1 {
			edits = append(edits, edit{len(out) - 1, i - len(out), false})
		}
	}
	return string(out), edits
}

// rawOffset maps an offset in the scanned text to one in the text as it was given.
func (s *scanner) rawOffset(off int) int {
	if i := sort.Search(len(s.edits), func(i int) bool { return s.edits[i].at >= off }); i > 0 {
		return off + s.edits[i-1].removed
	}
	return off
}

// countEdits brings the line and column up to date with the edits before off.
func (s *scanner) countEdits(off int) {
	for ; s.nextEdit < len(s.edits); s.nextEdit++ {
		switch e := s.edits[s.nextEdit]; {
		case e.at > off, e.at == off && !e.splice:
			return
		case e.splice:
			s.line++
			s.lineStart = e.at
		default:
			s.lineStart -= 2
		}
	}
}

func (s *scanner) newline(at int) {
	s.countEdits(at)
	s.line++
	s.lineStart = at + 1
}

// advance scans the next token into s.tok.
func (s *scanner) advance() {
	before := s.off
	first := s.skipSpace()
	s.countEdits(s.off)
	s.start = s.off
	s.tok.Line, s.tok.Col = int32(s.line), int32(s.off-s.lineStart+1)
	s.tok.space, s.tok.first = s.off > before, first
	if s.off == len(s.text) {
		s.tok.Kind, s.tok.Text = EOF, ""
		if !first {
			s.tok.first, s.eol, s.eolLine = true, s.off, s.line
		}
		return
	}
	var n int
	s.tok.Kind, s.tok.Text, n = scanToken(s.text[s.off:])
	s.off += n
}

// skipSpace skips white space and comments, and reports whether a new line began.
func (s *scanner) skipSpace() (first bool) {
	text, i := s.text, s.off
	first = i == 0
	docStart, docEnd, newlines := 0, 0, 0
scan:
	for i < len(text) {
		switch c := text[i]; {
		case c == ' ', c == '\t', c == '\f', c == '\v':
			i++
		case c == '\n':
			s.newline(i)
			i++
			newlines++
			if !first {
				first, s.eol, s.eolLine = true, i, s.line
			}
		case c == '/' && i+1 < len(text) && (text[i+1] == '/' || text[i+1] == '*'):
			end := s.skipComment(i)
			if first {
				if docEnd == 0 || newlines > 1 {
					docStart = i
				}
				docEnd, newlines = end, 0
			}
			i = end
		case c >= utf8.RuneSelf:
			r, n := utf8.DecodeRuneInString(text[i:])
			if !unicode.IsSpace(r) {
				break scan
			}
			i += n
		default:
			break scan
		}
	}
	if s.off = i; docEnd > 0 && newlines <= 1 {
		s.comment = text[docStart:docEnd]
	} else if s.comment != "" {
		s.comment = ""
	}
	return first
}

func (s *scanner) skipComment(start int) (end int) {
	rest := s.text[start+2:]
	if s.text[start+1] == '/' {
		if n := strings.IndexByte(rest, '\n'); n >= 0 {
			return start + 2 + n
		}
		return len(s.text)
	}
	end = len(s.text)
	if n := strings.Index(rest, "*/"); n >= 0 {
		end = start + n + 4
	} else {
		s.countEdits(start)
		s.unclosed = Token{Line: int32(s.line), Col: int32(start - s.lineStart + 1)}
	}
	for i := start; ; i++ {
		n := strings.IndexByte(s.text[i:end], '\n')
		if n < 0 {
			return end
		}
		i += n
		s.newline(i)
	}
}

// headerName makes the current token a whole <file name>, inside which quotes and slashes mean nothing.
func (s *scanner) headerName() {
	if s.tok.first || s.text[s.start] != '<' {
		return
	}
	if n := strings.IndexAny(s.text[s.start:], ">\n"); n > 0 && s.text[s.start+n] == '>' {
		s.off = s.start + n + 1
		s.tok.Kind, s.tok.Text = String, s.text[s.start:s.off]
	}
}

// scanToken reads the token at the start of s. Its text differs from s[:n] only for a digraph.
func scanToken(s string) (kind Kind, text string, n int) {
	c := s[0]
	switch {
	case isDigit(c), c == '.' && len(s) > 1 && isDigit(s[1]):
		for n = 1; n < len(s); n++ {
			sign := (s[n] == '+' || s[n] == '-') && (s[n-1]|0x20 == 'e' || s[n-1]|0x20 == 'p')
			if !isWord(s[n]) && s[n] != '.' && !sign {
				break
			}
		}
		return Number, s[:n], n
	case c == '"', c == '\'':
		return scanQuoted(s, 0)
	case c == 'L' && len(s) > 1 && (s[1] == '"' || s[1] == '\''):
		return scanQuoted(s, 1)
	case isWord(c), c >= utf8.RuneSelf:
		for n < len(s) {
			if isWord(s[n]) {
				n++
				continue
			}
			if s[n] < utf8.RuneSelf {
				break
			}
			r, size := utf8.DecodeRuneInString(s[n:])
			if n > 0 && unicode.IsSpace(r) {
				break
			}
			n += size
		}
		return Ident, s[:n], n
	}
	return scanPunct(s)
}

func scanQuoted(s string, open int) (Kind, string, int) {
	n := open + 1
	for ; n < len(s) && s[n] != '\n'; n++ {
		switch {
		case s[n] == '\\' && n+1 < len(s) && s[n+1] != '\n':
			n++
		case s[n] == s[open] && s[n] == '"':
			return String, s[:n+1], n + 1
		case s[n] == s[open]:
			return Char, s[:n+1], n + 1
		}
	}
	return Other, s[:n], n
}

func scanPunct(s string) (Kind, string, int) {
	switch s[0] {
	case '(', ')', '[', ']', '{', '}', ',', ';', '?', '~':
		return Punct, s[:1], 1
	case '+', '-', '*', '/', '%', '<', '>', '=', '!', '&', '|', '^', '#', '.', ':':
	default:
		return Other, s[:1], 1
	}
	if strings.HasPrefix(s, "%:%:") {
		return Punct, "##", 4
	}
	if len(s) >= 3 && (s[:3] == "<<=" || s[:3] == ">>=" || s[:3] == "...") {
		return Punct, s[:3], 3
	}
	if len(s) >= 2 {
		switch s[:2] {
		case "++", "--", "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
			"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##":
			return Punct, s[:2], 2
		case "<:":
			return Punct, "[", 2
		case ":>":
			return Punct, "]", 2
		case "<%":
			return Punct, "{", 2
		case "%>":
			return Punct, "}", 2
		case "%:":
			return Punct, "#", 2
		}
	}
	return Punct, s[:1], 1
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWord(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' }

// scanLine returns the tokens of a text that is no part of a file, at the position of at.
func scanLine(text string, at Token) []Token {
	var toks []Token
	var s scanner
	for s.init(text); s.tok.Kind != EOF; s.advance() {
		toks = append(toks, s.tok.at(at))
	}
	return toks
}

// at returns t with the position of u.
func (t Token) at(u Token) Token {
	t.file, t.Line, t.Col = u.file, u.Line, u.Col
	return t
}

// spell joins tokens, with one space wherever the source had any.
func spell(toks []Token) string {
	var b strings.Builder
	for i, t := range toks {
		if i > 0 && t.space {
			b.WriteByte(' ')
		}
		b.WriteString(t.Text)
	}
	return b.String()
}
