package portable

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cbody"
	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// walk applies the rules that are about single tokens, and keeps track of what names mean on the way.
func (c *checker) walk() {
	c.functions = map[string]*cbody.Decl{}
	for i := range c.unit.Decls {
		d := &c.unit.Decls[i]
		for _, name := range c.functionNames(d) {
			if d.Body || c.functions[name] == nil {
				c.functions[name] = d
			}
		}
	}
	w := &walker{checker: c, builtins: map[string]builtin{}, declares: map[int]bool{}}
	c.scopes = []map[string]variable{{}}
	for _, d := range c.unit.Decls {
		for _, at := range w.declare(d.Start, true) {
			w.programScope(at)
		}
		w.visit(d)
	}
}

func (c *checker) functionNames(d *cbody.Decl) (names []string) {
	for _, declarator := range d.Declarators {
		if declarator.Function {
			names = append(names, declarator.Name)
		}
	}
	// The declaration may use a type that the parser doesn't know.
	for i := d.Start; d.Body && len(names) == 0 && i < d.End; i = max(c.after(i), c.skipAttributes(i)) {
		if c.isName(i) && c.is(i+1, "(") {
			names = append(names, c.text(i))
		}
	}
	return names
}

type walker struct {
	*checker
	builtins map[string]builtin
	declares map[int]bool // the tokens that are a declaration's name
}

func (w *walker) declare(i int, statement bool) []int {
	names := w.declaration(i, statement)
	for _, at := range names {
		w.declares[at] = true
	}
	return names
}

// visit walks one declaration at file scope, with its body.
func (w *walker) visit(d cbody.Decl) {
	end := d.End
	if d.Body {
		end = w.after(d.End)
	}
	w.scopes = append(w.scopes, map[string]variable{}) // for parameters
	depth := 0                                         // of parentheses
	for i := d.Start; i < end; i++ {
		switch w.text(i) {
		case "{":
			w.scopes = append(w.scopes, map[string]variable{})
		case "}":
			w.scopes = w.scopes[:len(w.scopes)-1]
		case "(":
			depth++
		case ")":
			depth--
		}
		switch {
		case w.is(i, "{", ";", "}"), w.is(i, "(") && w.is(i-1, "for"):
			w.token(i)
			w.declare(i+1, true)
		case i < d.End && depth == 1 && w.is(i, "(", ","):
			w.declare(i+1, false)
		default:
			w.token(i)
		}
	}
	w.scopes = w.scopes[:1]
}

func (w *walker) token(i int) {
	word := w.text(i)
	switch kind := w.toks[i].Kind; {
	case kind == cpp.Number && halfValue.MatchString(word):
		w.require(w.pos(i), "the constant "+word, needHalf)
	case word == "^" && (w.is(i+1, "{") || w.is(i-1, "(", ",", "=")):
		w.require(w.pos(i), "a block", feature("device_enqueue"))
	case kind != cpp.Ident:
	case w.is(i-1, ".", "->"):
		if v, _ := w.variable(w.text(i - 2)); isVector(v.base) && !w.is(i-3, ".", "->") && colours.MatchString(word) {
			w.require(w.pos(i), "naming a vector's components r, g, b and a", need{since: 300})
		}
	default:
		if v, ok := w.variable(word); ok {
			w.use(i, v)
		} else if !w.declares[i] {
			w.word(i)
		}
	}
}

// word checks an identifier that is no variable.
func (w *walker) word(i int) {
	word := w.text(i)
	b, ok := w.builtins[word]
	if !ok {
		b = lookUp(word)
		w.builtins[word] = b
	}
	own := w.functions[word]
	switch {
	case word == "register", word == "auto":
		w.report(w.pos(i), "language", word, "OpenCL C has no %s; remove it", word)
	case word == "long" && w.is(i+1, "long", "double"):
		w.report(w.pos(i), "language", "long "+w.text(i+1), "OpenCL C reserves long %s, and has no such type; use %[1]s", w.text(i+1))
	case cbody.Bare(word) == "asm" && own == nil:
		w.report(w.pos(i), "language", "asm", "inline assembly works with one maker's compiler at most; guard it with that compiler's macro")
	case own != nil && own.Body:
	case w.is(i+1, "(") && libc.MatchString(word):
		w.report(w.pos(i), "libc", word, "OpenCL C has no %s; write it yourself, or do without", word)
	case w.is(i+1, "(") && floatMath.MatchString(word):
		w.report(w.pos(i), "libc", word, "OpenCL C has no %s; use %s, which takes a float", word, word[:len(word)-1])
	case own == nil:
		for _, n := range b.mentioned {
			w.require(w.pos(i), word, n)
		}
		if w.is(i+1, "(") {
			for _, n := range b.called {
				w.require(w.pos(i), word, n)
			}
			w.call(i)
		}
	}
}

// call checks the built-in functions whose needs depend on their arguments.
func (w *walker) call(i int) {
	name := w.text(i)
	target := func() variable { return w.pointee(i + 2) }
	switch atomic := oldAtomic.FindStringSubmatch(name); {
	case atomic != nil:
		set, v := "extended", target()
		if atomic[1] != "" {
			set = "base"
		}
		macro := "cl_khr_" + cmp.Or(v.space, "global") + "_int32_" + set + "_atomics"
		if v.base == "long" || v.base == "ulong" {
			name, macro = name+" on a "+v.base, "cl_khr_int64_"+set+"_atomics"
		}
		w.require(w.pos(i), name, need{rule: "atomics", macro: macro})
	case strings.HasPrefix(name, "atomic_") && (target().base == "long" || target().base == "ulong") && len(w.builtins[name].called) > 0:
		w.report(w.pos(i), "atomics", name, "%s takes no %s; the atom_ functions do, under #ifdef cl_khr_int64_base_atomics", name, target().base)
	case strings.HasPrefix(name, "read_image") && len(w.builtins[name].called) > 0 && len(w.arguments(i)) == 2:
		w.require(w.pos(i), "reading an image without a sampler", need{since: 120})
	case strings.HasPrefix(name, "write_image") && target().base == "image3d_t":
		w.require(w.pos(i), "writing to a 3D image", extension("cl_khr_3d_image_writes"))
	}
}

var narrow = strings.Fields("char uchar char2 uchar2 short ushort half")

// use checks a declaration or a use of a variable.
func (w *walker) use(i int, v variable) {
	declared := w.declares[i]
	// A * after an operand multiplies, and then what follows is no pointer.
	element := !declared && (v.pointer || v.array) && (w.is(i+1, "[") || w.is(i-1, "*")) && !w.is(i-1, "&") && !w.is(i-2, "sizeof")
	switch {
	case v.typedef:
	case v.base == "half" && declared && !v.pointer:
		w.require(w.pos(i), "the half "+w.text(i), needHalf)
	case v.base == "half" && element:
		w.require(w.pos(i), "using a half other than by vload_half and vstore_half", needHalf)
	case element && slices.Contains(narrow, v.base) && v.pointer != v.array && w.stores(i):
		w.require(w.pos(i), "storing a "+v.base, extension("cl_khr_byte_addressable_store"))
	}
}

// stores reports whether the element of the array or pointer at i is assigned.
func (w *walker) stores(i int) bool {
	next := i + 1
	if w.is(i-1, "*") && w.is(next, "++", "--") {
		next++
	}
	for w.is(next, "[") {
		next = w.after(next)
	}
	return w.is(next, "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--")
}

// programScope checks a variable that is declared outside all functions.
func (w *walker) programScope(at int) {
	if v, _ := w.variable(w.text(at)); !v.typedef && v.space != "constant" && v.base != "sampler_t" && !v.pointer {
		w.require(w.pos(at), "a program-scope variable that isn't __constant", feature("program_scope_global_variables"))
	}
}
