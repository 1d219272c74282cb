package clc

import (
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// Interface returns what other code needs in order to call the source as a library: a header, and what each
// function asks about its work-item. The header's declarations have their macros expanded. It leaves out
// static functions, kernels, samplers, and declarations that aren't understood.
func (u *Unit) Interface() sig.Interface {
	h := header{Unit: u, defined: make(map[string]bool), hidden: make(map[string]bool)}
	for _, e := range u.Externals {
		for _, d := range e.Declared {
			h.defined[d.Name] = h.defined[d.Name] || !e.Body.Empty() && e.Problem == nil
			h.hidden[d.Name] = h.hidden[d.Name] || e.Static || e.Kernel
		}
	}
	for i := range u.Externals {
		h.pragmas(u.Externals[i].Start)
		h.declaration(&u.Externals[i])
	}
	h.pragmas(len(u.File.Src.Tokens))
	if h.packed {
		h.text.WriteString("#pragma pack()\n")
	}
	// Macros come last, since the declarations must not be expanded a second time.
	h.text.WriteString(u.File.Src.Macros())
	return sig.Interface{Header: h.text.String(), Funcs: h.funcs, Needs: h.overloads}
}

// Link tells what a library's functions need of a launch. It must come before Kernels.
func (u *Unit) Link(library sig.Interface) { u.needs.Link(library) }

type header struct {
	*Unit
	text            strings.Builder
	funcs           map[string]sig.Usage
	overloads       map[string][]sig.Overload
	defined, hidden map[string]bool
	nextPragma      int
	packed          bool
}

// pragmas writes those before a token that declarations may depend on.
func (h *header) pragmas(before int) {
	for _, p := range h.File.Src.Pragmas[h.nextPragma:] {
		if p.Before > before {
			return
		}
		h.nextPragma++
		pack := p.Args[0].Text == "pack" || p.Args[0].Text == "options" || p.Args[0].Text == "align"
		if pack || len(p.Args) > 1 && p.Args[0].Text == "OPENCL" && p.Args[1].Text == "EXTENSION" {
			h.packed = h.packed || pack
			h.text.WriteString(p.String() + "\n")
		}
	}
}

func (h *header) declaration(e *types.External) {
	if e.Typedef {
		h.write(e.Span, false)
		h.text.WriteString(";\n")
		return
	}
	if e.Problem != nil || e.Declared == nil {
		return
	}
	var exported []int
	for i, d := range e.Declared {
		if h.exports(d, e.Decl.Specs) {
			exported = append(exported, i)
		}
	}
	tagged := e.Decl.Specs.Tagged
	switch {
	case len(exported) > 0:
		h.text.WriteString("extern ")
	case e.Declared[0].Name != "" && (tagged == nil || !tagged.Defined):
		return // it declares no type either
	}
	h.write(e.Decl.Specs.Span, true)
	for n, i := range exported {
		if n > 0 {
			h.text.WriteByte(',')
		}
		h.text.WriteByte(' ')
		h.write(e.Decl.Declarators[i].Span, false)
		h.describe(e.Declared[i])
	}
	h.text.WriteString(";\n")
}

func (h *header) exports(d types.Declared, specs *syntax.Specifiers) bool {
	switch {
	case d.Name == "" || h.hidden[d.Name]:
		return false
	case d.Type.Func != nil:
		return h.defined[d.Name]
	}
	return !specs.Has("sampler_t")
}

// describe analyses a function that the header declares.
func (h *header) describe(d types.Declared) {
	if _, done := h.funcs[d.Name]; done || d.Type.Func == nil {
		return
	}
	if h.funcs == nil {
		h.funcs, h.overloads = make(map[string]sig.Usage), make(map[string][]sig.Overload)
	}
	h.funcs[d.Name] = h.analyser.Function(d.Name)
	h.overloads[d.Name] = h.needs.Function(d.Name)
}

// write spells some tokens, if need be without words such as static and inline.
func (h *header) write(s syntax.Span, dropStorage bool) {
	previous := "("
	for i := s.Start; i < s.End; i++ {
		word := h.File.Text(i)
		if dropStorage && syntax.Classify(word) == syntax.Storage {
			continue
		}
		if spaced(previous, word) {
			h.text.WriteByte(' ')
		}
		h.text.WriteString(word)
		previous = word
	}
}

func spaced(previous, word string) bool {
	switch previous {
	case "(", "[":
		return false
	case ",":
		return true
	}
	return len(word) != 1 || !strings.Contains("()[],;", word)
}
