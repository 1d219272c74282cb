package cpp

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"
)

type directive struct {
	start int // offset of the #
	name  Token
	args  []Token
}

// A conditional is an #if whose #endif is yet to come.
type conditional struct {
	at      Token
	active  bool // the current branch is being read
	done    bool // no later branch can be taken
	sawElse bool
	moved   bool // Flat has gained lines inside it
}

func (f *file) skipping() bool { return len(f.conds) > 0 && !f.conds[len(f.conds)-1].active }

// readDirective reads the line that starts at the current token, which is a #.
func (p *preprocessor) readDirective() directive {
	f := p.file
	d := directive{start: f.start}
	f.advance()
	if f.tok.first {
		return d
	}
	if d.name = f.take(); isInclude(d.name.Text) && f.tok.Kind != EOF {
		f.headerName()
	}
	for !f.tok.first {
		if len(d.args) == maxExpansion {
			p.exceed(d.name, "more than %d tokens in one directive", maxExpansion)
			break
		}
		d.args = push(d.args, f.take())
	}
	f.resume = f.eolLine + f.lineDelta
	return d
}

func isInclude(name string) bool {
	return name == "include" || name == "include_next" || name == "import"
}

func (p *preprocessor) directive() {
	d := p.readDirective()
	if p.err != nil {
		return
	}
	p.workBefore = p.work
	name := d.name.Text
	switch name {
	case "if", "ifdef", "ifndef":
		p.beginConditional(d)
		return
	case "elif", "elifdef", "elifndef", "else", "endif":
		p.continueConditional(d)
		return
	}
	if p.file.skipping() {
		if isInclude(name) || name == "embed" {
			p.replace(d, `#error "this include is in a branch that oclrun found not taken"`)
		}
		return
	}
	switch name {
	case "define":
		if m := p.parseMacro(d.args, d.name); m != nil {
			set(&p.macros, d.args[0].Text, m)
		}
	case "undef":
		if name, ok := p.macroName(d.args, d.name); ok {
			set(&p.macros, name, nil) // the entry hides any predefined macro
		}
	case "include", "include_next", "import":
		p.include(d)
	case "line":
		p.setLine(d.name, p.expandAll(d.args, d.name))
	case "pragma":
		if p.pragma(d.args) {
			p.replace(d, "")
		}
	case "error":
		p.fail(d.name, "#error %s", spell(d.args))
	case "", "warning", "ident", "sccs":
	default:
		if d.name.Kind != Number {
			p.fail(d.name, "unknown directive #%s", name)
			return
		}
		p.setLine(d.name, append([]Token{d.name}, d.args...)) // the form that preprocessors write
	}
}

func (p *preprocessor) beginConditional(d directive) {
	f := p.file
	if len(f.conds) == maxNesting {
		p.exceed(d.name, "conditionals nested more than %d deep", maxNesting)
		return
	}
	c := conditional{at: d.name, done: true}
	if !f.skipping() {
		c.active = p.condition(d)
		c.done = c.active
	}
	f.conds = append(f.conds, c)
}

func (p *preprocessor) continueConditional(d directive) {
	f, name := p.file, d.name.Text
	if len(f.conds) == 0 {
		p.fail(d.name, "#%s without #if", name)
		return
	}
	c := &f.conds[len(f.conds)-1]
	switch {
	case name == "endif":
		f.conds = f.conds[:len(f.conds)-1]
	case c.sawElse:
		p.fail(d.name, "#%s after #else", name)
	default:
		c.sawElse = name == "else"
		c.active = !c.done && (c.sawElse || p.condition(d))
		c.done = c.done || c.active
	}
	if c.moved {
		// A compiler that skipped the include also skipped the #line after it.
		p.copyTo(f.eol)
		p.writeLine(f.resume, f.stretch)
	}
}

// condition evaluates an #if, an #elif or one of their forms that test a name.
func (p *preprocessor) condition(d directive) bool {
	var holds, onFiles bool
	if strings.HasSuffix(d.name.Text, "def") {
		name, ok := p.macroName(d.args, d.name)
		holds = ok && p.defined(name) != strings.HasSuffix(d.name.Text, "ndef")
		onFiles = isHasInclude(name)
	} else {
		holds, onFiles = p.evalCondition(d)
	}
	if p.err != nil {
		return false
	}
	holds = holds != p.cfg.Overruled[len(p.decisions)]
	if onFiles {
		// The driver doesn't see the same files, so it gets the answer instead of the question.
		keyword := "#if "
		if strings.HasPrefix(d.name.Text, "el") {
			keyword = "#elif "
		}
		p.replace(d, keyword+boolToken(holds).Text)
	}
	p.decide(holds)
	return holds
}

func (p *preprocessor) evalCondition(d directive) (holds, onFiles bool) {
	var toks []Token
	p.inCondition = true
	p.isolate(d.args, d.name, func() {
		for t := p.next(); t.Kind != EOF; t = p.next() {
			switch {
			case t.Text == "defined":
				name := p.definedOperand(t)
				onFiles = onFiles || isHasInclude(name)
				t = boolToken(p.defined(name)).at(t)
			case isHasInclude(t.Text):
				onFiles = true
				t = boolToken(p.hasInclude(t)).at(t)
			case isFeatureTest(t.Text):
				value, ok := p.ask(t.Text+"("+spell(p.parenthesized(t))+")", t).text()
				if !ok {
					value = "0"
				}
				t.Kind, t.Text = Number, value
			case t.Kind == Ident:
				t = boolToken(t.Text == "true").at(t) // true is a keyword of OpenCL C
			}
			toks = push(toks, t)
		}
	})
	p.inCondition = false
	e := evaluator{Tokens: toks, wide: true}
	v, err := e.Eval()
	if err != nil && p.cfg.Overruled != nil && !onFiles && !errors.Is(err, ErrLimit) {
		return false, false // the compiler may know an operator such as __is_identifier, and will say if it holds
	}
	if err != nil {
		at := d.name
		if e.Next < len(toks) {
			at = toks[e.Next]
		}
		p.fail(at, "#%s: %w", d.name.Text, err)
	}
	return v.N != 0, onFiles
}

func boolToken(b bool) Token {
	if b {
		return Token{Kind: Number, Text: "1"}
	}
	return Token{Kind: Number, Text: "0"}
}

func (p *preprocessor) definedOperand(at Token) string {
	t := p.raw()
	if t.Text == "(" {
		if t = p.raw(); p.raw().Text != ")" {
			t.Kind = EOF
		}
	}
	if t.Kind != Ident {
		p.fail(at, "defined needs a name")
	}
	return t.Text
}

// parenthesized reads the unexpanded operand of the operator at.
func (p *preprocessor) parenthesized(at Token) []Token {
	var toks []Token
	if p.raw().Text == "(" {
		for t := p.raw(); t.Kind != EOF; t = p.raw() {
			if t.Text == ")" {
				return toks
			}
			toks = push(toks, t)
		}
	}
	p.fail(at, "%s needs an operand in parentheses", at.Text)
	return nil
}

func (p *preprocessor) hasInclude(at Token) bool {
	operand := p.parenthesized(at)
	if len(operand) > 0 && operand[0].Kind == Ident {
		p.inCondition = false
		operand = p.expandAll(operand, at)
		p.inCondition = true
	}
	if p.includes++; p.includes > maxIncludes {
		p.exceed(at, "more than %d includes", maxIncludes)
	}
	_, _, err := p.find(operand, at.Text == "__has_include_next")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		p.fail(at, "%w", err)
	}
	p.Searches = append(p.Searches, Search{From: p.file.search, Name: at.Text + "(" + spell(operand) + ")", Found: err == nil})
	return err == nil
}

func (p *preprocessor) setLine(at Token, args []Token) {
	if len(args) == 0 {
		p.fail(at, "#line needs a line number")
		return
	}
	line, err := strconv.ParseUint(args[0].Text, 10, 31)
	if err != nil {
		p.fail(args[0], "#line needs a line number, not %s", args[0].Text)
		return
	}
	f := p.file
	name := p.stretches[f.stretch].name
	if len(args) > 1 {
		// No path is longer, and every later #line in Flat repeats the name.
		if args[1].Kind != String || len(args[1].Text) > 4096 {
			p.fail(args[1], "#line needs a file name in quotes")
			return
		}
		name = Unquote(args[1].Text)
	}
	f.lineDelta = int(line) - f.eolLine
	f.stretch = p.begin(stretch{name, f.raw, f.lineDelta})
}

// pragma obeys or records a pragma, and reports whether it was "once".
func (p *preprocessor) pragma(args []Token) (once bool) {
	if len(args) == 0 {
		return false
	}
	switch args[0].Text {
	case "once":
		set(&p.once, p.identity(p.file.path), true)
		return true
	case "push_macro", "pop_macro":
		if len(args) == 4 && args[2].Kind == String {
			p.stackMacro(Unquote(args[2].Text), args[0].Text == "push_macro")
		}
		return false
	case "pack":
		args = append(args[:1:1], p.expandAll(args[1:], args[0])...)
	}
	p.Pragmas = append(p.Pragmas, Pragma{len(p.Tokens), args})
	return false
}

func (p *preprocessor) pragmaOperator(at Token) {
	open, text, closing := p.next(), p.next(), p.next()
	if open.Text != "(" || text.Kind != String || closing.Text != ")" {
		p.fail(at, "_Pragma needs a string in parentheses")
		return
	}
	// Pragmas are kept, so their text counts towards the size.
	if p.chargeText(at, 8*len(text.Text)) {
		p.pragma(scanLine(Unquote(text.Text), at))
	}
}

// unmentioned stands on a macro's stack for a name that had been neither defined nor undefined.
var unmentioned = new(macro)

func (p *preprocessor) stackMacro(name string, push bool) {
	stack := p.pushed[name]
	if push {
		m, ok := p.macros[name]
		if !ok {
			m = unmentioned
		}
		set(&p.pushed, name, append(stack, m))
		return
	}
	if len(stack) == 0 {
		return
	}
	p.pushed[name] = stack[:len(stack)-1]
	if m := stack[len(stack)-1]; m == unmentioned {
		delete(p.macros, name)
	} else {
		set(&p.macros, name, m)
	}
}
