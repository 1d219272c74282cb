package clc

import (
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cbody"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	. "github.com/oclrun/oclrun/internal/clc/sig"
)

// Interface returns what other code needs in order to call a library that is built from source: a
// header, and what each function asks about its work-item. The header's declarations have their macros
// expanded. It leaves out static functions, kernels, samplers, and declarations that aren't understood.
func (u *Unit) Interface() Interface {
	r := u.reader
	h := header{reader: r, defined: make(map[string]bool), hidden: make(map[string]bool)}
	for _, decl := range r.unit.Decls {
		for _, d := range decl.Declarators {
			h.defined[d.Name] = h.defined[d.Name] || decl.Body
			h.hidden[d.Name] = h.hidden[d.Name] || decl.Static || decl.Kernel
		}
	}
	for i := range r.unit.Decls {
		h.pragmas(r.unit.Decls[i].Start)
		h.declaration(&r.unit.Decls[i])
	}
	h.pragmas(len(r.toks))
	if h.packed {
		h.text.WriteString("#pragma pack()\n")
	}
	// Macros come last, since the declarations must not be expanded a second time.
	h.text.WriteString(r.src.Macros())
	return Interface{Header: h.text.String(), Funcs: h.funcs}
}

type header struct {
	*reader
	text            strings.Builder
	funcs           map[string]Usage
	defined, hidden map[string]bool
	nextPragma      int
	packed          bool
}

// pragmas writes those before a token that declarations may depend on.
func (h *header) pragmas(before int) {
	for ; h.nextPragma < len(h.src.Pragmas) && h.src.Pragmas[h.nextPragma].Before <= before; h.nextPragma++ {
		p := h.src.Pragmas[h.nextPragma]
		pack := p.Args[0].Text == "pack"
		if pack || len(p.Args) > 1 && p.Args[0].Text == "OPENCL" && p.Args[1].Text == "EXTENSION" {
			h.packed = h.packed || pack
			h.text.WriteString(p.String() + "\n")
		}
	}
}

func (h *header) declaration(decl *cbody.Decl) {
	if decl.Typedef {
		h.write(decl.Start, decl.End, false)
		h.text.WriteString(";\n")
		return
	}
	sampler := slices.ContainsFunc(h.toks[decl.Start:max(decl.Specifiers, decl.Start)],
		func(t cpp.Token) bool { return t.Text == "sampler_t" })
	exported := slices.DeleteFunc(slices.Clone(decl.Declarators), func(d cbody.Declarator) bool {
		return h.hidden[d.Name] || d.Function && !h.defined[d.Name] || !d.Function && sampler
	})
	switch {
	case len(exported) > 0:
		h.text.WriteString("extern ")
	case decl.Specifiers == 0 || len(decl.Declarators) > 0 && !h.definesType(decl):
		return
	}
	h.write(decl.Start, decl.Specifiers, true)
	for i, d := range exported {
		if i > 0 {
			h.text.WriteByte(',')
		}
		h.text.WriteByte(' ')
		h.write(d.Start, d.End, false)
		if _, done := h.funcs[d.Name]; d.Function && !done {
			if h.funcs == nil {
				h.funcs = make(map[string]Usage)
			}
			h.funcs[d.Name] = Usage(h.unit.Function(d.Name, h.linkedUsage))
		}
	}
	h.text.WriteString(";\n")
}

// write spells tokens [start, end), if need be without words such as static and inline.
func (h *header) write(start, end int, dropStorage bool) {
	previous := "("
	for i := start; i < end; i++ {
		word := h.toks[i].Text
		if dropStorage && cbody.Classify(word) == cbody.Storage {
			continue
		}
		tight := strings.Contains("()[],;", word) && len(word) == 1 && previous != "," || previous == "(" || previous == "["
		if !tight {
			h.text.WriteByte(' ')
		}
		h.text.WriteString(word)
		previous = word
	}
}
