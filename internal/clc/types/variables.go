package types

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// Variables says whether the source has variables that outlive a launch, and names a token of one that may be
// written to. Every build asks, so it reads bodies as tokens and parses none. In doubt a variable is written to.
func (u *Unit) Variables() (kind sig.Variables, at int) {
	writable := map[string]*Object{}
	for i := range u.Externals {
		e := &u.Externals[i]
		kind = max(kind, u.hiddenVariables(e.External))
		if kind == sig.WrittenVariables {
			return kind, e.Start
		}
		if u.foreign != nil && mayBeObject(e) {
			kind = max(kind, sig.UnknownVariables)
		}
		for _, d := range e.Declared {
			o := u.objects[d.At]
			if d.Name == "" || !e.Body.Empty() || o == nil || o.Kind != Variable || o.Type.Kind == sig.Sampler {
				continue
			}
			if u.hasGlobalLiteral(o.Init) {
				return sig.WrittenVariables, o.At
			}
			elem, _ := innermost(o.Type)
			if o.Type.Space == Constant || elem.Space == Constant {
				continue
			}
			kind = max(kind, sig.ReadOnlyVariables)
			if !elem.Const {
				writable[o.Name] = o
			}
		}
		for at := e.Body.Start; at < e.Body.End; at++ {
			if word := u.File.Text(at); word != "static" && word != "extern" || u.File.Text(at-1) == "[" {
				continue
			}
			start := at
			for u.File.Src.Tokens[start-1].Kind == cpp.Ident { // qualifiers may come first
				start--
			}
			inner := u.declaredByWords(start, e.Body.End)
			if inner == sig.WrittenVariables {
				return inner, at
			}
			kind = max(kind, inner)
		}
	}
	if len(writable) > 0 {
		chooses := slices.ContainsFunc(u.File.Src.Tokens, choosesOperand)
		for at, t := range u.File.Src.Tokens {
			if o := writable[t.Text]; o != nil && u.mayWrite(at, o, chooses) {
				return sig.WrittenVariables, at
			}
		}
	}
	return kind, 0
}

// hasGlobalLiteral reports whether an initializer holds a compound literal that is a variable without a name.
func (u *Unit) hasGlobalLiteral(init syntax.Expr) (found bool) {
	syntax.Inspect(init, func(n syntax.Node) bool {
		if literal, ok := n.(*syntax.CompoundLiteral); ok {
			t := u.TypeOf(literal)
			elem, _ := innermost(t)
			found = found || !elem.Const && (t.Space == Global || elem.Space == Global)
		}
		return !found
	})
	return found
}

// choosesOperand reports whether a word's result is one of its operands, and can be assigned to.
func choosesOperand(t cpp.Token) bool {
	return t.Text == "_Generic" || t.Text == "__builtin_choose_expr"
}

// innermost returns what is left of a type after all its subscripts, and their number.
func innermost(t *Type) (elem *Type, subscripts int) {
	for ; t.Kind == sig.Array; t = t.Elem {
		subscripts++
	}
	return t, subscripts
}

// hiddenVariables judges a declaration at file scope, as far as it isn't understood.
func (u *Unit) hiddenVariables(e *syntax.External) sig.Variables {
	first := u.File.Text(e.Start)
	switch {
	case startsCPlusPlus(u.File, e) && first != "class" && first != "template":
		return sig.UnknownVariables // a namespace may hold any
	case e.Err == nil || e.Typedef || e.Kernel || !e.Body.Empty() || first == "using":
		return sig.NoVariables
	}
	initialized := slices.ContainsFunc(u.File.Src.Tokens[e.Start:e.End], func(t cpp.Token) bool { return t.Text == "=" })
	if last := u.File.Text(e.End - 1); !initialized && (last == ")" || last == "}") {
		return sig.NoVariables // a prototype, or a type
	}
	return u.declaredByWords(e.Start, e.End)
}

// mayBeObject reports whether C++ may read a declaration as a variable's where C doesn't: "C c{5}", "int n(5)".
func mayBeObject(e *External) bool {
	if e.Kernel || e.Typedef {
		return false
	}
	return e.Problem != nil || slices.ContainsFunc(e.Declared, func(d Declared) bool {
		isFunction := d.Type.Func != nil
		return isFunction == e.Body.Empty()
	})
}

// declaredByWords judges a declaration by its qualifiers alone. Without static or global it may be no variable's.
func (u *Unit) declaredByWords(start, end int) sig.Variables {
	most := sig.UnknownVariables
	limit := sig.WrittenVariables // by the qualifiers of this declarator
	common := limit               // by those before the first pointer, which all declarators have
	earlier := sig.NoVariables
	pointer, initializer := false, false
	for at := start; at < end && u.File.Text(at) != ";"; at = u.File.After(at) {
		switch word := syntax.Bare(u.File.Text(at)); {
		case word == ",":
			earlier, limit, initializer = max(earlier, limit), common, false
		case word == "=" || initializer:
			initializer = true
		case word == "static" || word == "global":
			most = sig.WrittenVariables
		case word == "constant" || word == "sampler_t":
			limit = sig.NoVariables
		case word == "const":
			limit = min(limit, sig.ReadOnlyVariables)
		case word == "*": // the qualifiers so far are those of what it points to
			limit, pointer = sig.WrittenVariables, true
		}
		if !pointer {
			common = limit
		}
	}
	return min(most, max(earlier, limit))
}

// mayWrite reports whether a token with a variable's name does more than declare it, or read a number from it.
// chooses says that the source has a word for which choosesOperand holds.
func (u *Unit) mayWrite(at int, o *Object, chooses bool) bool {
	if named := u.objects[at]; named != nil && named.At == at {
		return false
	}
	if u.foreign != nil {
		return true // a reference needs no &
	}
	elem, subscripts := innermost(o.Type)
	before, after := at-1, at+1
	for ; subscripts > 0 && u.File.Text(after) == "["; subscripts-- {
		after = u.File.After(after)
	}
	if subscripts > 0 || !elem.IsNumber() || before < 0 {
		return true
	}
	for before > 0 && u.File.Text(before) == "(" && u.File.Text(after) == ")" {
		before, after = before-1, after+1
	}
	switch u.File.Text(after) {
	case "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--", ".", "[":
		return true
	}
	t := u.File.Src.Tokens[before]
	switch t.Text {
	case "&", "++", "--", "__extension__", "__real", "__real__":
		return true
	case ",", ":":
		return chooses
	}
	return t.Kind == cpp.String // an operand of asm
}
