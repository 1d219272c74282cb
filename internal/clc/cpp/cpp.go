// Package cpp is a C preprocessor for OpenCL C. It gives the expanded tokens, for the parser, and one
// self-contained text with its includes filled in, for the driver.
package cpp

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sort"
	"strings"
)

// The limits that keep time and memory bounded on any input.
const (
	maxBytes        = 64 << 20 // text read, counting a file each time that it is included
	maxTokens       = 4 << 20  // tokens after expansion
	maxIncludeDepth = 200
	maxIncludes     = 1 << 16
	maxNesting      = 256      // of conditionals, of macro calls in arguments, and of a constant expression
	maxExpansion    = 2 << 20  // tokens handled for one use of a macro, and tokens in one directive
	maxWork         = 32 << 20 // tokens handled for all uses of macros
	longToken       = 128      // bytes; a longer token counts as text each time that it is read
)

// ErrLimit is wrapped by the error for a source that exceeds a limit on size, nesting or expansion.
var ErrLimit = errors.New("limit exceeded")

// A Source is one text to preprocess.
type Source struct {
	// Name is a path on disk or in Config.FS, or "<source>". Quoted includes are first looked for in its folder.
	Name string
	// Text is the content as it was saved; see Decode.
	Text string
}

// Config holds what a compiler gets from its command line and from its device.
type Config struct {
	// Defines maps a name, which may be function-like as in "F(x)", to the macro's exact text.
	Defines     map[string]string
	IncludeDirs []string
	// FS is where relative paths lead; nil means the disk. Absolute paths are always on disk.
	FS fs.FS
	// Predefined gives the device compiler's own macros. It is asked, once a name, about a name that the
	// source has neither defined nor undefined when a conditional consults it, or when it stands in ordinary
	// text and is reserved to the compiler; and about feature tests, spelled as one name such as
	// "__has_builtin(x)". A value equal to the name means that it is defined but stays unexpanded.
	// Nil means Standard.
	Predefined func(name string) (value string, defined bool)
	// Injected names further macros that Predefined is asked about in ordinary text.
	Injected map[string]bool
	// Overruled holds the conditions, counted as they are evaluated, whose outcome a compiler has reversed; see
	// Result.Guarded. If it isn't nil, a condition that can't be evaluated is false until it is overruled.
	Overruled map[int]bool
}

// A Result is a preprocessed translation unit.
type Result struct {
	// Flat is the sources as one text, with macros unexpanded and conditionals kept, in which each #include
	// that was taken is replaced by the file, and each other one by an #error. Its #line directives keep
	// every position true. It doesn't hold Config.Defines.
	Flat string
	// Files lists each included file once, as resolved.
	Files []string
	// Searches lists each time that a file was looked for, in order.
	Searches []Search
	// LooksForFiles says that one of them asked a file system, whose answer may change.
	LooksForFiles bool
	// Tokens is the expanded text. Its last token is of kind EOF.
	Tokens []Token
	// Pragmas lists, in order, the pragmas that aren't the preprocessor's own.
	Pragmas []Pragma
	// Foreign is for the caller to set. It names what makes the compiler read more than OpenCL C, if anything does.
	Foreign string

	decisions []decision
	stretches []stretch
	comments  []comment
	macros    map[string]*macro
}

// A Search is an #include that was taken, or a __has_include.
type Search struct {
	From  int    // 1 + the index of the search that found the file which holds it, or 0 in a Source
	Name  string // as it is written, which says nothing of the machine
	Found bool
	Text  string // of a file that is included
}

// A Pragma is a #pragma line or a _Pragma operator.
type Pragma struct {
	Before int     // index of the token that follows it
	Args   []Token // never empty; expanded only for "pack", as compilers do
}

// String returns the pragma as a directive, without a newline.
func (p Pragma) String() string { return "#pragma " + spell(p.Args) }

type comment struct {
	before int
	text   string
}

// An Error is a mistake in a source, or a limit that it exceeds.
type Error struct {
	Pos Position
	Err error
}

func (e *Error) Error() string { return e.Pos.String() + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Comment returns the comments on the lines directly above Tokens[i], with their markers.
func (r *Result) Comment(i int) string {
	k := sort.Search(len(r.comments), func(k int) bool { return r.comments[k].before > i })
	if k > 0 && r.comments[k-1].before == i {
		return r.comments[k-1].text
	}
	return ""
}

// Macros returns directives that define the macros which were left defined, in the order of their names.
// Those of Config.Defines give way to an earlier definition.
func (r *Result) Macros() string {
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r.macros)) {
		switch m := r.macros[name]; {
		case m == nil:
		case m.option:
			fmt.Fprintf(&b, "#ifndef %s\n#define %s\n#endif\n", name, spell(m.definition))
		default:
			fmt.Fprintf(&b, "#define %s\n", spell(m.definition))
		}
	}
	return b.String()
}

type preprocessor struct {
	Result
	cfg  Config
	err  *Error
	flat strings.Builder

	file     *file // the innermost one being read
	texts    map[string]string
	once     map[string]bool
	bytes    int
	includes int

	defineTokens int
	contexts     []context
	predefined   map[string]*macro
	pushed       map[string][]*macro
	inCondition  bool
	needSpace    bool // a macro that followed white space has just been expanded
	depth        int
	counter      int
	work         int
	workBefore   int // the work done before the outermost macro use began
}

// Run preprocesses the sources, in order, as one translation unit. Any error is an *Error. The result is
// never nil: after an error its Flat holds the rest of the text as it was, for a compiler to judge.
func Run(sources []Source, cfg Config) (*Result, error) {
	if cfg.Predefined == nil {
		cfg.Predefined = Standard
	}
	p := &preprocessor{cfg: cfg}
	p.stretches = append(make([]stretch, 0, 2), stretch{name: "<command line>"})
	size := 0
	for _, src := range sources {
		size += len(src.Text)
	}
	size = min(size, maxBytes)
	p.flat.Grow(size + 64)
	p.Tokens = make([]Token, 0, min(size/3+8, maxTokens/4))

	p.defineOptions()
	end := Token{Line: 1, Col: 1}
	for _, src := range sources {
		text, err := decode(src.Text)
		if err != nil {
			p.fail(Token{file: p.begin(stretch{name: src.Name}), Line: 1, Col: 1}, "%w", err)
			text = src.Text
		}
		p.open(src.Name, text, -1, Token{})
		end = p.readAll()
		for p.file != nil {
			p.close()
		}
	}
	p.Tokens = append(p.Tokens, Token{}.at(end))
	p.Flat = p.flat.String()
	res := p.Result
	if p.err != nil {
		return &res, p.err
	}
	return &res, nil
}

// readAll expands the open source to its end, and returns its EOF token.
func (p *preprocessor) readAll() Token {
	for {
		p.copyPlain()
		switch t := p.next(); {
		case t.Kind == EOF:
			return t
		case t.Text == "_Pragma":
			p.pragmaOperator(t)
		case len(p.Tokens) == maxTokens:
			p.exceed(t, "more than %d tokens", maxTokens)
		default:
			p.Tokens = push(p.Tokens, t)
		}
	}
}

// copyPlain takes tokens straight from the file for as long as they need no preprocessing, as most don't.
func (p *preprocessor) copyPlain() {
	f := p.file
	if p.top() != nil || p.err != nil || f.skipping() || len(p.cfg.Injected) > 0 {
		return
	}
	for t := &f.tok; t.Kind != EOF && t.Text != "#" && f.comment == "" && len(p.Tokens) < min(cap(p.Tokens), maxTokens); f.advance() {
		if t.Kind == Ident && (p.macros[t.Text] != nil || t.Text[0] == '_' && isBuiltin(t.Text) || isReserved(t.Text)) {
			return
		}
		t.file, p.needSpace = f.stretch, false
		t.Line += int32(f.lineDelta)
		p.Tokens = append(p.Tokens, *t)
	}
}

// push appends by doubling, since append's smaller steps would copy a long list five times over.
func push(toks []Token, t Token) []Token {
	if len(toks) == cap(toks) {
		toks = slices.Grow(toks, len(toks)+4)
	}
	return append(toks, t)
}

// fail records the first error. From then on every read gives EOF.
func (p *preprocessor) fail(at Token, format string, args ...any) {
	if p.err == nil {
		p.err = &Error{p.Position(at), fmt.Errorf(format, args...)}
	}
}

func (p *preprocessor) exceed(at Token, format string, args ...any) {
	p.fail(at, "%w: %s", ErrLimit, fmt.Sprintf(format, args...))
}

// set makes maps only when they are needed, which most small sources never do.
func set[V any](m *map[string]V, key string, v V) {
	if *m == nil {
		*m = make(map[string]V)
	}
	(*m)[key] = v
}
