package portable

import (
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// token applies the rules that are about single tokens.
func (w *walker) token(at int) {
	switch t := &w.unit.File.Src.Tokens[at]; {
	case t.Kind == cpp.Number && isHalfConstant(t.Text):
		w.require(w.at(at), "the constant "+t.Text, needHalf)
	case t.Text == "^" && (w.is(at+1, "{") || w.is(at-1, "(", ",", "=")):
		w.require(w.at(at), "a block", feature("device_enqueue"))
	case t.Kind == cpp.Ident && !w.isOwn(at):
		w.word(at)
	case t.Kind == cpp.Ident:
		w.heldOrder(at)
	}
}

func isHalfConstant(number string) bool {
	last := number[len(number)-1]
	return (last == 'h' || last == 'H') && halfConstant.MatchString(number)
}

// isOwn reports whether the source has given a name a meaning of its own, other than as a function.
func (w *walker) isOwn(at int) bool {
	if w.is(at-1, ".", "->") || w.ownNames[at] {
		return true
	}
	o := w.unit.ObjectAt(at)
	return o != nil && (o.Kind == types.Variable || o.Kind == types.Typedef || o.Kind == types.Enumerator)
}

// word checks a keyword, a function's name, or a name that the source doesn't declare.
func (w *walker) word(at int) {
	word, called := w.text(at), w.is(at+1, "(")
	definitions, declared := w.functions[word]
	if len(definitions) > 0 {
		if called {
			w.addCall(at, definitions)
		}
		return
	}
	switch b := w.lookUp(word); {
	case word == "register", word == "auto":
		w.report(w.at(at), "language", word, "OpenCL C has no %s; remove it", word)
	case word == "long" && w.is(at+1, "long", "double"):
		w.report(w.at(at), "language", "long "+w.text(at+1), "OpenCL C reserves long %s, and has no such type; use %[1]s", w.text(at+1))
	case called && b.libc:
		w.report(w.at(at), "libc", word, "OpenCL C has no %s; write it yourself, or do without", word)
	case called && b.floatMath:
		w.report(w.at(at), "libc", word, "OpenCL C has no %s; use %s, which takes a float", word, word[:len(word)-1])
	case declared: // a library defines it
	case syntax.Bare(word) == "asm":
		w.report(w.at(at), "language", "asm", "inline assembly works with one maker's compiler at most; guard it with that compiler's macro")
	default:
		for _, n := range b.mentioned {
			if n == needAcquireRelease && w.allowedOrders[at] {
				n.macro = "" // every device has these orders for fences
			}
			w.require(w.at(at), word, n)
		}
		if called {
			w.builtinCall(at, b)
		}
	}
}
