package cpp

import (
	"strconv"
	"strings"
)

// A context is a list of tokens that is read before the rest of the file.
type context struct {
	toks     []Token
	macro    *macro // the macro whose expansion this is; nil if reading stops at the list's end
	trailing bool   // the expansion ends in white space
}

// top returns the innermost context that isn't a finished expansion, or nil.
func (p *preprocessor) top() *context {
	for n := len(p.contexts); n > 0; n-- {
		c := &p.contexts[n-1]
		if len(c.toks) > 0 || c.macro == nil {
			return c
		}
		c.macro.busy = false
		p.needSpace = p.needSpace || c.trailing
		*c = context{}
		p.contexts = p.contexts[:n-1]
	}
	return nil
}

// raw returns the next token without expanding it.
func (p *preprocessor) raw() (t Token) {
	switch c := p.top(); {
	case p.err != nil:
		return Token{}
	case c == nil:
		t = p.fileToken()
	case len(c.toks) == 0:
		return Token{}
	default:
		t, c.toks = c.toks[0], c.toks[1:]
	}
	if len(t.Text) > longToken {
		p.chargeText(t, len(t.Text))
	}
	t.space, p.needSpace = t.space || p.needSpace, false
	return t
}

func (p *preprocessor) atParen() bool {
	if c := p.top(); c != nil {
		return len(c.toks) > 0 && c.toks[0].Text == "("
	}
	return p.file.tok.Text == "("
}

// next returns the next token after macro expansion.
func (p *preprocessor) next() Token {
	for {
		t := p.raw()
		if t.Kind != Ident || t.painted {
			return t
		}
		m := p.lookup(t)
		if m == nil {
			return p.builtin(t)
		}
		if m.busy {
			t.painted = true
			return t
		}
		if len(p.contexts) == 0 {
			p.workBefore = p.work
		}
		var args []argument
		if m.function {
			if !p.atParen() {
				return t
			}
			args = p.arguments(m, t)
		}
		if p.charge(t, len(m.body)+1) {
			c := p.substitute(m, args, t)
			m.busy, p.needSpace = true, t.space
			p.contexts = append(p.contexts, c)
		}
	}
}

func (p *preprocessor) builtin(t Token) Token {
	switch t.Text {
	case "__LINE__":
		t.Kind, t.Text = Number, strconv.Itoa(int(t.Line))
	case "__FILE__":
		t.Kind, t.Text = String, Quote(p.stretches[t.file].name)
		p.chargeText(t, len(t.Text))
	case "__COUNTER__":
		t.Kind, t.Text = Number, strconv.Itoa(p.counter)
		p.counter++
	}
	return t
}

// charge accounts for handling n tokens, and reports whether work may go on.
func (p *preprocessor) charge(at Token, n int) bool {
	switch p.work += n; {
	case p.work-p.workBefore > maxExpansion:
		p.exceed(at, "one macro's expansion takes more than %d tokens", maxExpansion)
	case p.work > maxWork:
		p.exceed(at, "macro expansions take more than %d tokens in all", maxWork)
	}
	return p.err == nil
}

// chargeText accounts for n bytes of new token text, since # and ## can double a token's length.
func (p *preprocessor) chargeText(at Token, n int) bool {
	if p.bytes += n; p.bytes > maxBytes {
		p.exceed(at, "more than %d MiB of text, with what macros make", maxBytes>>20)
	}
	return p.err == nil
}

// isolate calls read with toks as the only input.
func (p *preprocessor) isolate(toks []Token, at Token, read func()) {
	if p.depth == maxNesting {
		p.exceed(at, "macro calls nested more than %d deep", maxNesting)
		return
	}
	n, needSpace := len(p.contexts), p.needSpace
	p.contexts, p.needSpace = append(p.contexts, context{toks: toks}), false
	p.depth++
	read()
	p.depth--
	p.contexts, p.needSpace = p.contexts[:n], needSpace
}

func (p *preprocessor) expandAll(toks []Token, at Token) []Token {
	out := make([]Token, 0, len(toks))
	p.isolate(toks, at, func() {
		for t := p.next(); t.Kind != EOF; t = p.next() {
			out = push(out, t)
		}
	})
	return out
}

type argument struct {
	toks     []Token
	expanded []Token // nil until it is needed
	absent   bool    // a variadic argument that was left out, comma and all
}

// arguments reads a macro call from its opening parenthesis on.
func (p *preprocessor) arguments(m *macro, name Token) []argument {
	p.raw()
	args := make([]argument, 0, m.params)
	var toks []Token
	for start, depth := 0, 0; depth >= 0; {
		t := p.raw()
		switch {
		case t.Kind == EOF || !p.charge(name, 1):
			p.fail(name, "unterminated call of macro %s", name.Text)
			return nil
		case t.Kind == Ident:
			// The macro may no longer be busy when the argument is expanded.
			if named := p.macros[t.Text]; named != nil && named.busy {
				t.painted = true
			}
		case t.Text == "(":
			depth++
		case t.Text == ")":
			depth--
		}
		if depth < 0 || depth == 0 && t.Text == "," && (!m.variadic || len(args) < m.params-1) {
			args, start = append(args, argument{toks: toks[start:]}), len(toks)
		} else {
			toks = push(toks, t)
		}
	}
	switch {
	case m.variadic && len(args) == m.params-1:
		args = append(args, argument{absent: true})
	case m.params == 0 && len(args) == 1 && len(toks) == 0:
	case len(args) != m.params:
		p.fail(name, "macro %s takes %d arguments, not %d", name.Text, m.params, len(args))
	}
	return args
}

func (p *preprocessor) expanded(a *argument, at Token) []Token {
	if a.expanded == nil {
		a.expanded = p.expandAll(a.toks, at)
	}
	return a.expanded
}

// substitute returns a macro's text with its arguments filled in and its operators applied.
func (p *preprocessor) substitute(m *macro, args []argument, name Token) context {
	out := make([]Token, 0, len(m.body))
	space := false   // white space is owed to the next token
	operand := false // the last token of out is the left operand of a ## that follows
	for i := range m.body {
		it := &m.body[i]
		var one [1]Token
		toks := one[:]
		switch {
		case it.optional && len(p.expanded(&args[m.params-1], name)) == 0:
			toks = nil
		case it.param == 0:
			one[0] = it.at(name)
		case it.stringify:
			one[0] = p.stringify(args[it.param-1].toks, name)
		case it.paste || i+1 < len(m.body) && m.body[i+1].paste:
			toks = args[it.param-1].toks
		default:
			toks = p.expanded(&args[it.param-1], name)
		}
		if it.param != 0 && !p.charge(name, len(toks)) {
			break
		}
		if !it.paste {
			operand = false
			space = space || it.space && i > 0
		}
		if operand && m.variadic && it.param == m.params && !it.stringify && out[len(out)-1].Text == "," {
			// In ", ## __VA_ARGS__" nothing is pasted, and the comma goes if the argument was left out.
			if operand = false; args[it.param-1].absent {
				out = out[:len(out)-1]
			}
			space = len(toks) > 0 && toks[0].space
		}
		if len(toks) == 0 {
			continue
		}
		if operand {
			p.paste(&out[len(out)-1], toks[0])
		} else {
			out = push(out, toks[0])
			out[len(out)-1].space = space
		}
		out = append(out, toks[1:]...)
		operand, space = true, false
	}
	return context{toks: out, macro: m, trailing: space}
}

func (p *preprocessor) paste(left *Token, right Token) {
	if !p.chargeText(*left, len(left.Text)+len(right.Text)) {
		return
	}
	joined := left.Text + right.Text
	kind, text, n := scanToken(joined)
	if n != len(joined) || kind == Other {
		p.fail(*left, "pasting %s and %s does not give one token", left.Text, right.Text)
		return
	}
	left.Kind, left.Text, left.painted = kind, text, false
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func (p *preprocessor) stringify(toks []Token, at Token) Token {
	var b strings.Builder
	b.WriteByte('"')
	for i, t := range toks {
		if !p.chargeText(at, len(t.Text)+1) {
			break
		}
		if i > 0 && t.space {
			b.WriteByte(' ')
		}
		if t.Kind == String || t.Kind == Char {
			t.Text = escaper.Replace(t.Text)
		}
		b.WriteString(t.Text)
	}
	b.WriteByte('"')
	return Token{Kind: String, Text: b.String()}.at(at)
}
