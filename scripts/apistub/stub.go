package main

import (
	"fmt"
	"go/constant"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A stub declares objects of the module, and then every type of the module that those mention.
type stub struct {
	packages map[string]listed         // by path
	loaded   map[string]*types.Package // by path
	imports  map[string]bool           // paths outside the module
	queue    []types.Object
	queued   map[types.Object]bool
	embedded int // counts the aliases for embedded types
	body     strings.Builder
}

func (s *stub) need(obj types.Object) {
	if !s.queued[obj] {
		s.queued[obj] = true
		s.queue = append(s.queue, obj)
	}
}

func (s *stub) source() string {
	for len(s.queue) > 0 {
		obj := s.queue[0]
		s.queue = s.queue[1:]
		s.declare(obj)
	}
	var head strings.Builder
	head.WriteString("package api\n")
	for _, path := range slices.Sorted(maps.Keys(s.imports)) {
		fmt.Fprintf(&head, "import %s %q\n", identifier(path), path)
	}
	return head.String() + s.body.String()
}

func (s *stub) emit(format string, args ...any) { fmt.Fprintf(&s.body, format+"\n", args...) }

func (s *stub) declare(obj types.Object) {
	switch obj := obj.(type) {
	case *types.Const:
		s.declareConst(obj)
	case *types.Var:
		s.emit("var %s %s", s.name(obj), s.spell(obj.Type()))
	case *types.Func:
		s.emit("func %s%s { panic(0) }", s.name(obj), s.signature(obj))
	case *types.TypeName:
		s.declareType(obj)
	}
}

func (s *stub) declareConst(c *types.Const) {
	value := c.Val().ExactString()
	if c.Val().Kind() == constant.Float {
		value = "1.0 * " + value // it is spelled as a fraction of integers
	}
	if basic, ok := c.Type().(*types.Basic); ok && basic.Info()&types.IsUntyped != 0 {
		s.emit("const %s = %s", s.name(c), value)
		return
	}
	s.emit("const %s %s = %s", s.name(c), s.spell(c.Type()), value)
}

func (s *stub) declareType(obj *types.TypeName) {
	head := s.spell(obj.Type()) // with any type parameters
	switch t := obj.Type().(type) {
	case *types.Alias:
		s.emit("type %s = %s", head, s.spell(t.Rhs()))
	case *types.Named:
		s.emit("type %s %s", head, s.definition(t))
		for m := range t.Methods() {
			if m.Exported() {
				s.emit("func (%s) %s%s { panic(0) }", s.spell(m.Signature().Recv().Type()), m.Name(), s.signature(m))
			}
		}
	}
}

// definition keeps of a struct what a user can see: exported fields, what embedded ones promote, and whether == works.
func (s *stub) definition(t *types.Named) string {
	st, ok := t.Underlying().(*types.Struct)
	if !ok {
		return s.spell(t.Underlying())
	}
	var fields []string
	for f := range st.Fields() {
		if f.Exported() {
			fields = append(fields, f.Name()+" "+s.spell(f.Type()))
		}
		if f.Embedded() {
			fields = append(fields, s.embed(f.Type()))
		}
	}
	if !types.Comparable(st) {
		fields = append(fields, "_ func()")
	}
	return "struct { " + strings.Join(fields, "; ") + " }"
}

// embed returns an unexported field that promotes what t has, since t's name in the stub is not the field's.
func (s *stub) embed(t types.Type) string {
	if pointer, ok := t.(*types.Pointer); ok {
		return "*" + s.embed(pointer.Elem())
	}
	s.embedded++
	alias := fmt.Sprint("embedded", s.embedded)
	s.emit("type %s = %s", alias, s.spell(t))
	return alias
}

func (s *stub) signature(f *types.Func) string { return strings.TrimPrefix(s.spell(f.Type()), "func") }

var qualifiedName = regexp.MustCompile(`«([^»]+)»\.([\pL\pN_]+)`)

// spell returns t in the stub's names, and notes the declarations and imports that this needs.
func (s *stub) spell(t types.Type) string {
	text := types.TypeString(t, func(pkg *types.Package) string {
		s.loaded[pkg.Path()] = pkg
		return "«" + pkg.Path() + "»"
	})
	return qualifiedName.ReplaceAllStringFunc(text, func(match string) string {
		parts := qualifiedName.FindStringSubmatch(match)
		path, name := parts[1], parts[2]
		if !s.packages[path].Module.Main {
			s.imports[path] = true
			return identifier(path) + "." + name
		}
		obj := s.loaded[path].Scope().Lookup(name)
		s.need(obj)
		return s.name(obj)
	})
}

// name returns the stub's name for an object of the module. It is exported if a user can write the object's.
func (s *stub) name(obj types.Object) string {
	pkg := s.packages[obj.Pkg().Path()]
	name := identifier(strings.TrimPrefix(pkg.ImportPath, pkg.Module.Path+"/")) + "_" + obj.Name()
	if pkg.public() && obj.Exported() {
		return strings.ToUpper(name[:1]) + name[1:]
	}
	return "_" + name
}

var notInIdentifier = regexp.MustCompile(`\W`)

func identifier(path string) string { return notInIdentifier.ReplaceAllString(path, "_") }
