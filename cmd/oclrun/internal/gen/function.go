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
	// names gives the Go name of each form, by its suffix.
	names    map[string]string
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

// A form is one of the functions that a kernel gets.
type form struct {
	// suffix ends its name, and method is the generated program's that it calls.
	suffix, method, results, doc string
	// resident says that it takes no host arrays.
	resident bool
}

var forms = []form{
	{"", "run", "error", "runs the kernel %s and waits for its results.", false},
	{"Start", "start", "(*«ocl».Event, error)", "starts the kernel %s. Its host arrays must be left alone until the event has ended.", false},
	{"Enqueue", "enqueue", "error", "enqueues the kernel %s on resident data, and returns at once.", true},
}

// functions returns the kernel's function in each form that can be called.
func (g *generator) functions(w wrapper) (text string) {
	needsHost := slices.ContainsFunc(w.goParams, func(p gotype.Param) bool { return p.Class == gotype.Array && !p.Exact })
	for _, f := range forms {
		if !f.resident || !needsHost {
			text += g.function(w, f)
		}
	}
	return text
}

func (g *generator) function(w wrapper, f form) string {
	scope := g.types.Scope.Inner() // so that no parameter hides a type or an import
	var arrayTypes, integerTypes, params, args []string
	var notes strings.Builder
	for i, p := range w.Params {
		name := scope.Take(gotype.Unexported(cmp.Or(p.Name, "arg"+strconv.Itoa(i+1))))
		typ, arg := w.goParams[i].Expr, name
		switch w.goParams[i].Class {
		case gotype.Array, gotype.Image:
			typ = scope.Take(gotype.Exported(name))
			arrayTypes = append(arrayTypes, typ+" "+g.constraint(p, w.goParams[i], f.resident))
		case gotype.Untyped:
			typ = "any"
			fmt.Fprintf(&notes, "%s is a void pointer, which takes a slice or a buffer of any plain data.\n", name)
		case gotype.Local:
			typ, arg = "int", g.pkg(oclPath)+".LocalMem("+name+")"
			fmt.Fprintf(&notes, "%s is how many elements of local memory (%s) each work-group gets.\n", name, p.Type.Elem.Name)
		case gotype.Sampler:
			typ = g.pkg(buffersPath) + ".Sampler"
		case gotype.Value:
			if p.Type.Kind == sigparse.Int || p.Type.Kind == sigparse.Uint {
				typ = scope.Take(gotype.Exported(name))
				integerTypes = append(integerTypes, typ+" int | "+w.goParams[i].Expr)
			}
		}
		params = append(params, name+" "+typ)
		args = append(args, arg)
	}
	prog, opts := scope.Take("prog"), scope.Take("opts")
	params = slices.Insert(params, 0, prog+g.expand(" «Program»"))
	params = append(params, opts+g.expand(" ...«ocl».LaunchOption"))
	args = slices.Insert(args, 0, strconv.Quote(w.Name), opts)

	name := w.names[f.suffix]
	doc := name + " " + fmt.Sprintf(f.doc, w.Name) + "\n"
	for _, paragraph := range []string{w.Doc, notes.String()} {
		if text := strings.TrimSpace(paragraph); text != "" && f.suffix == "" {
			doc += "\n" + text + "\n"
		}
	}
	generic := ""
	if typeParams := append(arrayTypes, integerTypes...); len(typeParams) > 0 {
		generic = "[" + strings.Join(typeParams, ", ") + "]"
	}
	list := strings.Join(params, ", ")
	if len(name+generic+list) > 100 {
		list = "\n" + list + ",\n"
	}
	return fmt.Sprintf("%sfunc %s%s(%s) %s {\nreturn %s.%s(%s)\n}\n\n", comment(doc), name, generic, list, g.expand(f.results), prog, f.method, strings.Join(args, ", "))
}

// constraint returns the types that an array or an image may have.
func (g *generator) constraint(p sigparse.Param, mapped gotype.Param, resident bool) string {
	writes := !p.Const
	switch {
	case mapped.Class != gotype.Image:
	case p.Type.Name == "image1d_buffer_t": // it takes a buffer of any kind of pixel
		return "any"
	case resident:
		return g.expand("interface{ *«buffers».Image }")
	default:
		return g.expand(byAccess(p.Access != sigparse.ReadOnly, "Image"))
	}
	if !mapped.Exact {
		text := fmt.Sprintf(g.expand("~[]%[1]s | ~[][]%[1]s | *%[1]s | «converted»"), mapped.Expr)
		if writes {
			text += fmt.Sprintf(g.expand(" | «in»[[]%[1]s] | «out»[[]%[1]s]"), mapped.Expr)
		}
		return text
	}
	role := "Array"
	if resident {
		role = "Resident"
	}
	text := g.expand(byAccess(writes, role)) + "[" + mapped.Expr + "]"
	if mapped.Expr == "float32" || mapped.Expr == "float64" {
		text += " | " + g.expand(byAccess(writes, "Matrix")) + "[" + mapped.Expr + "]"
	}
	if mapped.Expr == "float64" && !resident {
		text += " | " + g.expand(byAccess(writes, "Gonum"))
	}
	return text
}

// byAccess returns the placeholder of a role, or of its variant for what is only read.
func byAccess(writes bool, role string) string {
	if writes {
		return "«" + role + "»"
	}
	return "«Const" + role + "»"
}
