package portable

import (
	"slices"

	"github.com/oclrun/oclrun/internal/cbody"
	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// A variable is the little that rules need to know of a declared name.
type variable struct {
	base    string // the built-in type under all typedefs, pointers and arrays; "struct" for any record
	pointer bool
	array   bool
	space   string // of the variable, or of what it points to
	access  string
	typedef bool
}

func (c *checker) variable(name string) (variable, bool) {
	for _, scope := range slices.Backward(c.scopes) {
		if v, ok := scope[name]; ok {
			return v, true
		}
	}
	return variable{}, false
}

func (c *checker) isName(i int) bool {
	if i >= len(c.toks) || c.toks[i].Kind != cpp.Ident {
		return false
	}
	// Before OpenCL 2.0, pipe is a name like any other.
	class := cbody.Classify(c.text(i))
	return class == cbody.Name || class == cbody.Pipe && (i+1 == len(c.toks) || c.toks[i+1].Kind != cpp.Ident)
}

// specifiers reads those that start at i, and returns where they end. v.base is "" if they name no type.
func (c *checker) specifiers(i int) (v variable, end int) {
	for ; ; i++ {
		switch word := c.text(i); cbody.Classify(word) {
		case cbody.Typedef:
			v.typedef = true
		case cbody.Space:
			v.space = cbody.Bare(word)
		case cbody.Access:
			v.access = cbody.Bare(word)
		case cbody.Attribute:
			i = c.skipAttributes(i) - 1
		case cbody.Basic:
			if v.base == "" || v.base == "int" || v.base == "unsigned" || v.base == "signed" {
				v.base = word
			}
		case cbody.Record:
			if v.base, i = "struct", c.skipAttributes(i+1); c.isName(i) {
				i++
			}
			if c.is(i, "{") {
				i = c.after(i)
			}
			i--
		case cbody.Pipe:
			if c.isName(i) {
				return v, i
			}
		case cbody.Name:
			switch named, declared := c.variable(word); {
			case v.base != "":
				return v, i
			case named.typedef:
				v.base, v.pointer, v.array = named.base, named.pointer, named.array
				if named.space != "" {
					v.space = named.space
				}
			case !declared && typeWord.MatchString(word):
				v.base = word
			default:
				return v, i
			}
		}
	}
}

func (c *checker) skipAttributes(i int) int {
	for cbody.Classify(c.text(i)) == cbody.Attribute {
		i = c.after(i + 1)
	}
	return i
}

// declaration enters the names of a declaration, if one starts at i, and returns where each stands.
// Only a statement has more than one declarator; a parameter ends at its comma.
func (c *checker) declaration(i int, statement bool) (names []int) {
	specs, i := c.specifiers(i)
	for specs.base != "" {
		v := specs
		for ; c.is(i, "*") || !c.isName(i) && cbody.Classify(c.text(i)) != cbody.Name; i = max(i+1, c.skipAttributes(i)) {
			v.pointer = v.pointer || c.is(i, "*")
		}
		if !c.isName(i) {
			break
		}
		if !c.is(i+1, "(") {
			v.array = v.array || c.is(i+1, "[")
			c.scopes[len(c.scopes)-1][c.text(i)], names = v, append(names, i)
		}
		for !c.is(i, ",", ";", ")", "}", "") && (!c.is(i, "{") || !c.is(i-1, ")")) {
			i = c.after(i)
		}
		if !statement || !c.is(i, ",") {
			break
		}
		i++
	}
	return names
}

// arguments returns where each argument of the call whose name is at i starts.
func (c *checker) arguments(i int) (starts []int) {
	for end, at := c.after(i+1)-1, i+2; at < end; at = c.after(at) {
		if at == i+2 || c.is(at-1, ",") {
			starts = append(starts, at)
		}
	}
	return starts
}

// pointee returns the type that the expression at i points to, as far as a cast or its first name shows.
func (c *checker) pointee(i int) variable {
	for ; c.is(i, "&", "("); i++ {
		if cast, _ := c.specifiers(i + 1); c.is(i, "(") && cast.base != "" {
			return cast
		}
	}
	v, _ := c.variable(c.text(i))
	return v
}
