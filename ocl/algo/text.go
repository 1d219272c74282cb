package algo

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// A text is some of the user's OpenCL C, with the name that messages give it as its file.
type text struct{ name, code string }

// A token is a word or a sign of a text.
type token struct {
	text   string
	offset int
}

// tokenPattern matches a comment, a directive, a literal, a word, or a sign. Of the signs it knows only the long
// ones that matter here, among them the spellings that C has for brackets, # and a backslash.
var tokenPattern = regexp.MustCompile(`(?s:/\*.*?\*/)|//.*|#.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` +
	`\.?\d(?:[eEpP][+-]|[\w.])*|[\w$\x{80}-\x{10FFFF}]+|->|--|/\*|<%|%>|<:|:>|%:|\?\?[=/'()!<>-]|\S`)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// maxText is the most bytes that a text may have.
const maxText = 64 << 10

// A scanned text is one that is known to end where it ends: it can't reach into the code around it.
type scanned struct {
	text
	tokens []token // without comments and directives
	edits  []edit  // of the last call of rewrite
}

// scan cuts t into tokens. An expression may end in a semicolon, which is dropped.
func scan(t text, isExpression bool) (*scanned, error) {
	if len(t.code) > maxText {
		return nil, fmt.Errorf("%s has more than %d KiB of text", t.name, maxText>>10)
	}
	t.code = lineEnds.Replace(strings.TrimPrefix(t.code, "\uFEFF"))
	if isExpression {
		t.code = strings.TrimRight(t.code, "; \t\n")
	}
	s := &scanned{text: t}
	var open []token
	for _, at := range tokenPattern.FindAllStringIndex(t.code, -1) {
		tok := token{t.code[at[0]:at[1]], at[0]}
		switch word := tok.text; {
		case isStray(word):
			return nil, s.errorAt(tok.offset, "stray or unclosed %.20q", word)
		case word[0] == '#' && !isHarmlessDirective(word):
			return nil, s.errorAt(tok.offset, "only #pragma and #include <oclrun/...> may stand here; use ocl.Define for a macro, and ocl.Link for functions")
		case word[0] == '#', strings.HasPrefix(word, "//"), strings.HasPrefix(word, "/*"):
			continue
		case word == ";" && isExpression && len(open) == 0:
			return nil, s.errorAt(tok.offset, "it must be one expression, not statements")
		case closers[word] != "":
			open = append(open, tok)
		case word == ")", word == "]", word == "}":
			if len(open) == 0 || closers[open[len(open)-1].text] != word {
				return nil, s.errorAt(tok.offset, "unmatched %s", word)
			}
			open = open[:len(open)-1]
		}
		s.tokens = append(s.tokens, tok)
	}
	if len(open) > 0 {
		return nil, s.errorAt(open[len(open)-1].offset, "unmatched %s", open[len(open)-1].text)
	}
	if len(s.tokens) == 0 {
		return nil, fmt.Errorf("%s is empty", t.name)
	}
	return s, nil
}

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

// isStray reports whether a compiler would read on past a token, or take it for another.
func isStray(word string) bool {
	switch word {
	case "/*", `"`, "'", `\`, "<%", "%>", "<:", ":>", "%:":
		return true
	}
	isLine := word[0] == '#' || strings.HasPrefix(word, "//")
	continues := isLine && strings.HasSuffix(strings.TrimRight(word, " \t"), `\`)
	return continues || strings.HasPrefix(word, "??") || strings.Contains(word, "??/")
}

var directivePattern = regexp.MustCompile(`^#\s*(?:pragma\s[\w\s(),:]*|include\s*(<.*>)\s*)(?://.*)?$`)

func isHarmlessDirective(line string) bool {
	match := directivePattern.FindStringSubmatch(line)
	return match != nil && (match[1] == "" || cpp.IsShipped(match[1]))
}

// isMember reports whether token i names a member, or a vector's components.
func (s *scanned) isMember(i int) bool {
	return i > 0 && (s.tokens[i-1].text == "." || s.tokens[i-1].text == "->")
}

// isCalled reports whether token i names a function.
func (s *scanned) isCalled(i int) bool { return i+1 < len(s.tokens) && s.tokens[i+1].text == "(" }

// An edit is a token that has been replaced by a text of a length.
type edit struct {
	token
	length int
}

// rewrite returns the text with other words for the names of variables. Its lines stay the same.
func (s *scanned) rewrite(spellings map[string]string) string {
	var b strings.Builder
	copied := 0
	s.edits = nil
	for i, tok := range s.tokens {
		spelling := spellings[tok.text]
		if spelling == "" || s.isMember(i) || s.isCalled(i) {
			continue
		}
		b.WriteString(s.code[copied:tok.offset])
		b.WriteString(spelling)
		copied = tok.offset + len(tok.text)
		s.edits = append(s.edits, edit{tok, len(spelling)})
	}
	return b.String() + s.code[copied:]
}
