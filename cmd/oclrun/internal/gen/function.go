package gen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/gotype"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

// A wrapper is a kernel with what its function is made of.
type wrapper struct {
	sigparse.Kernel
	goName   string
	goParams []gotype.Param
}

func (g *generator) mapParams(w *wrapper) error {
	refuse := func(pos sigparse.Position, why string) error {
		return &sigparse.Error{Pos: pos, Msg: fmt.Sprintf("%s (-skip %s leaves the kernel out)", why, w.Name)}
	}
	if w.Err != nil {
		return refuse(w.Err.Pos, w.Err.Msg)
	}
	for _, p := range w.Params {
		mapped, err := g.types.Param(p)
		if err != nil {
			return refuse(p.Pos, fmt.Sprintf("kernel %s: parameter %s: %v", w.Name, p.Name, err))
		}
		w.goParams = append(w.goParams, mapped)
	}
	return nil
}

func (g *generator) function(w wrapper) string {
	scope := g.types.Scope.Inner() // so that no parameter hides a type or an import
	var typeParams, params, args []string
	var notes strings.Builder
	for i, p := range w.Params {
		name := scope.Take(gotype.Unexported(cmp.Or(p.Name, "arg"+strconv.Itoa(i+1))))
		typ, arg := w.goParams[i].Expr, name
		switch w.goParams[i].Class {
		case gotype.Array, gotype.Image:
			typ = scope.Take(gotype.Exported(name))
			typeParams = append(typeParams, typ+" "+g.constraint(p, w.goParams[i]))
		case gotype.Untyped:
			typ = "any"
			fmt.Fprintf(&notes, "%s is a void pointer, which takes a slice or a buffer of any plain data.\n", name)
		case gotype.Local:
			typ, arg = "int", g.pkg(oclPath)+".LocalMem("+name+")"
			fmt.Fprintf(&notes, "%s is how many elements of local memory (%s) each work-group gets.\n", name, p.Type.Elem.Name)
		case gotype.Sampler:
			typ = g.pkg(buffersPath) + ".Sampler"
		}
		params = append(params, name+" "+typ)
		args = append(args, arg)
	}
	prog, opts := scope.Take("prog"), scope.Take("opts")
	params = slices.Insert(params, 0, prog+g.expand(" «Program»"))
	params = append(params, opts+g.expand(" ...«ocl».LaunchOption"))
	args = slices.Insert(args, 0, strconv.Quote(w.Name), opts)

	doc := fmt.Sprintf("%s runs the kernel %s and waits for its results.\n", w.goName, w.Name)
	for _, paragraph := range []string{w.Doc, notes.String()} {
		if text := strings.TrimSpace(paragraph); text != "" {
			doc += "\n" + text + "\n"
		}
	}
	generic := ""
	if len(typeParams) > 0 {
		generic = "[" + strings.Join(typeParams, ", ") + "]"
	}
	list := strings.Join(params, ", ")
	if len(w.goName+generic+list) > 100 {
		list = "\n" + list + ",\n"
	}
	return fmt.Sprintf("%sfunc %s%s(%s) error {\nreturn %s.run(%s)\n}\n\n", comment(doc), w.goName, generic, list, prog, strings.Join(args, ", "))
}

// constraint returns the types that an array or an image may have.
func (g *generator) constraint(p sigparse.Param, mapped gotype.Param) string {
	switch {
	case mapped.Class == gotype.Image && p.Access == sigparse.ReadOnly:
		return g.expand("«ConstImage»")
	case mapped.Class == gotype.Image:
		return g.expand("«Image»")
	case !mapped.Exact && p.Const:
		return fmt.Sprintf("~[]%[1]s | *%[1]s", mapped.Expr)
	case !mapped.Exact:
		return fmt.Sprintf(g.expand("~[]%[1]s | *%[1]s | «in»[[]%[1]s] | «out»[[]%[1]s]"), mapped.Expr)
	case p.Const:
		return g.expand("«ConstArray»") + "[" + mapped.Expr + "]"
	}
	return g.expand("«Array»") + "[" + mapped.Expr + "]"
}
