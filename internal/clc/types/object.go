package types

import (
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// An ObjectKind says what a name stands for.
type ObjectKind uint8

// The kinds of object.
const (
	Variable ObjectKind = iota
	Typedef
	Enumerator
	Function
	// BuiltinConstant is a name that the compiler defines, such as true or M_PI.
	BuiltinConstant
	// Obscure is a name in a declaration that isn't understood. It may be anything.
	Obscure
	tag // of a struct, union or enum
)

// An Object is what a name means.
type Object struct {
	Kind ObjectKind
	// Name is "" for a parameter that has none.
	Name string
	// At is the token that declares it.
	At int
	// Type is a parameter's after an array has become a pointer. A function's is that of its first overload.
	Type *Type
	// Value is that of an integer constant, or of a constant variable that compilers fold.
	Value    cpp.Value
	HasValue bool
	// Init is a variable's initializer, an enumerator's expression, or nil.
	Init syntax.Expr
	// Shared says that a variable isn't a work-item's own: it is static, or at program scope.
	Shared bool
	// Mentioned says that an expression names it.
	Mentioned bool

	// Overloads are the functions of this name. Overloaded says that a call has to choose among them.
	Overloads  []*Func
	Overloaded bool

	obscure  bool          // its declaration holds something that the analysis can't see through
	err      *syntax.Error // why it has no value
	fixed    bool          // a variable whose value the compiler knows, even if it isn't folded here
	level    int           // how many scopes were open at its declaration
	shadowed *Object
}

// IsObscure reports whether its declaration holds something that the analysis can't see through.
func (o *Object) IsObscure() bool { return o.obscure }

// A Func is one function, with all its declarations.
type Func struct {
	Name string
	At   int
	Type *Type
	// Def is nil if the source only declares it.
	Def *syntax.External

	body *Body
}

// scopes holds the names that are visible. Tags have a "#" before their names.
type scopes struct {
	names    map[string]*Object
	declared []*Object // in the open scopes, innermost last
	starts   []int     // where each open scope's objects begin in declared
}

func (s *scopes) open() { s.starts = append(s.starts, len(s.declared)) }

// close returns the innermost scope's objects, which are valid until the next declaration.
func (s *scopes) close() []*Object {
	start := s.starts[len(s.starts)-1]
	closed := s.declared[start:]
	for i := len(closed) - 1; i >= 0; i-- {
		s.names[closed[i].Name] = closed[i].shadowed
	}
	s.declared, s.starts = s.declared[:start], s.starts[:len(s.starts)-1]
	return closed
}

func (s *scopes) declare(o *Object) {
	if o.Name == "" {
		return
	}
	o.level, o.shadowed = len(s.starts), s.names[o.Name]
	s.names[o.Name] = o
	if len(s.starts) > 0 {
		s.declared = append(s.declared, o)
	}
}
