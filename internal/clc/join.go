package clc

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// Join makes one source of several that are linked, in which each token keeps its place. It leaves out what
// stands in the file called header, and what an earlier source has word for word. A static name that another
// source declares too gets a prefix.
func Join(sources []*cpp.Result, header string) (*cpp.Result, *sig.Error) {
	units, statics := make([]*Unit, len(sources)), make([]map[string]bool, len(sources))
	declarers := map[string]int{}
	for i, src := range sources {
		var failure *sig.Error
		if units[i], failure = Read(src, nil); failure != nil {
			return nil, failure
		}
		statics[i] = units[i].statics()
		for name := range statics[i] {
			declarers[name]++
		}
	}
	j := joiner{whole: new(cpp.Result), header: header, earlier: map[string]bool{}}
	for i, u := range units {
		for name, static := range statics[i] {
			statics[i][name] = static && declarers[name] > 1
		}
		j.add(u, statics[i], fmt.Sprintf("oclrun_%d_", i))
	}
	j.whole.Tokens = append(j.whole.Tokens, cpp.Token{Kind: cpp.EOF})
	return j.whole, nil
}

type joiner struct {
	whole   *cpp.Result
	header  string
	earlier map[string]bool // the declarations so far
}

func (j *joiner) add(u *Unit, renamed map[string]bool, prefix string) {
	src, whole := u.File.Src, j.whole
	whole.Foreign = cmp.Or(whole.Foreign, src.Foreign)
	adopt, pragmas := whole.Adopt(src), src.Pragmas
	for i := range u.Externals {
		e := &u.Externals[i]
		tokens := tokensOf(u, e, renamed, prefix)
		text := spellTokens(tokens)
		wanted := u.Position(e.Start).File != j.header && !j.earlier[text]
		j.earlier[text] = j.earlier[text] || wanted
		for n, t := range tokens {
			for ; len(pragmas) > 0 && pragmas[0].Before <= e.Start+n; pragmas = pragmas[1:] {
				whole.Pragmas = append(whole.Pragmas, cpp.Pragma{Before: len(whole.Tokens), Args: pragmas[0].Args})
			}
			if wanted {
				whole.Tokens = append(whole.Tokens, adopt(t))
			}
		}
	}
	j.resetPragmas(src)
}

// tokensOf returns a declaration with its semicolon or its body.
func tokensOf(u *Unit, e *types.External, renamed map[string]bool, prefix string) (tokens []cpp.Token) {
	for at := e.Start; at < max(e.End+1, e.Body.End); at++ {
		t := u.File.Src.Tokens[at]
		if u.namesOneOf(at, renamed) {
			t.Text = prefix + t.Text
		}
		tokens = append(tokens, t)
	}
	return tokens
}

func spellTokens(tokens []cpp.Token) string {
	var b strings.Builder
	for _, t := range tokens {
		b.WriteString(t.Text + " ")
	}
	return b.String()
}

// resetPragmas ends what a source's pragmas have set.
func (j *joiner) resetPragmas(src *cpp.Result) {
	var resets string
	for _, p := range src.Pragmas {
		switch {
		case p.Args[0].Text == "pack" && !strings.Contains(resets, resetPack):
			resets += resetPack
		case strings.Contains(p.String(), "FP_CONTRACT") && !strings.Contains(resets, resetContraction):
			resets += resetContraction
		}
	}
	read, _ := cpp.Run([]cpp.Source{{Text: resets}}, cpp.Config{}) // two pragmas can't fail
	for _, p := range read.Pragmas {
		j.whole.Pragmas = append(j.whole.Pragmas, cpp.Pragma{Before: len(j.whole.Tokens), Args: p.Args})
	}
}
