package clc

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// Fingerprint returns a hash of the code that a kernel is made of: the expanded source, without the functions that it
// can't reach. Builds that differ only in macros and give one hash have the same kernel. It returns "" if it can't tell.
func (u *Unit) Fingerprint(kernel string) string {
	src, sum := u.File.Src, sha256.New()
	if src.Foreign != "" { // it may call functions without naming them
		return ""
	}
	dropped := make([]bool, len(src.Tokens))
	for _, e := range u.unreachable(kernel) {
		for at := e.Start; at < e.Body.End; at++ {
			dropped[at] = true
		}
	}
	pragmas := src.Pragmas
	for at, token := range src.Tokens {
		for ; len(pragmas) > 0 && pragmas[0].Before == at; pragmas = pragmas[1:] {
			switch p := pragmas[0]; {
			case dropped[at] && isLoopHint(p):
				continue
			case p.Args[0].Text == "OPENCL" || p.Args[0].Text == "pack":
			case slices.ContainsFunc(p.Args[1:], func(t cpp.Token) bool { return t.Kind == cpp.Ident }):
				return "" // the compiler may expand it, as in "#pragma unroll STEPS"
			}
			fmt.Fprintln(sum, pragmas[0])
		}
		if !dropped[at] {
			fmt.Fprintln(sum, token.Text)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// isLoopHint reports whether a pragma is for the next loop alone. Any other may last into later functions.
func isLoopHint(p cpp.Pragma) bool {
	name := p.Args[0].Text
	return name == "unroll" || name == "nounroll" || name == "clang" && len(p.Args) > 1 && p.Args[1].Text == "loop"
}

// unreachable returns the definitions of the functions that neither a kernel names, nor any code that it reaches.
func (u *Unit) unreachable(kernel string) (rest []*syntax.External) {
	functions := map[string][]*syntax.External{}
	var pending []*syntax.External
	for _, e := range u.File.Externals {
		switch {
		case e.Decl == nil, !e.Body.Empty() && e.Decl.Declarators[0].Ident() == nil: // it isn't understood, so it may be anything
			pending = append(pending, e)
		case !e.Body.Empty():
			name := e.Decl.Declarators[0].Ident().Name
			functions[name] = append(functions[name], e)
		}
	}
	reach := func(name string) {
		pending = append(pending, functions[name]...)
		delete(functions, name)
	}
	for reach(kernel); len(pending) > 0; pending = pending[1:] {
		for at := pending[0].Start; at < max(pending[0].End, pending[0].Body.End); at++ {
			reach(u.File.Text(at))
		}
	}
	for _, definitions := range functions {
		rest = append(rest, definitions...)
	}
	return rest
}
