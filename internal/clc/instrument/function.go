package instrument

import (
	"fmt"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// A function is the checked copy of one of the source's.
type function struct {
	*program
	fn *types.Func
	// addressed holds the variables whose address is taken. If such a one is a pointer, it counts as memory.
	addressed map[*types.Object]bool
	flow      *flow
	temps     int
	// prologue declares the variables that hold bounds. body is the rest, after the opening brace.
	prologue strings.Builder
	body     string
}

// rewrite instruments a function's body, as a kernel's or as a helper's.
func (p *program) rewrite(fn *types.Func, isEntry bool) *function {
	body := p.Body(fn)
	if body.Problem != nil {
		panic(body.Problem)
	}
	f := &function{program: p, fn: fn, addressed: map[*types.Object]bool{}, flow: newFlow(p.Unit, fn, isEntry)}
	syntax.Inspect(body.Block, func(n syntax.Node) bool {
		if e, ok := n.(*syntax.Unary); ok && e.Op == "&" {
			if name, ok := syntax.Unparen(e.X).(*syntax.Ident); ok {
				f.addressed[p.ObjectOf(name)] = true
			}
		}
		return true
	})
	for i, o := range fn.Type.Func.Params {
		if isEntry && hasBounds(o.Type) {
			f.bindParam(i, o)
		}
		if o.Type.Kind == sig.Pointer && f.addressed[o] {
			f.prologue.WriteString(remember(pointer{o.Name, shadow(o), o.Type.Elem.Space}) + ";")
		}
	}
	p.opened = body.Block.Start + 1
	f.body = strings.TrimPrefix(f.block(body.Block, nil), "{")
	p.opened = 0
	return f
}

// hasBounds reports whether a value of a type travels with an oclrun_bounds.
func hasBounds(t *types.Type) bool {
	return t.Kind == sig.Pointer || t.Kind == sig.Image || t.Kind == sig.Sampler
}

// shadow names the variable that holds a variable's bounds.
func shadow(o *types.Object) string { return fmt.Sprint("oclrun_b", o.At) }

func sizeName(param int) string { return fmt.Sprint("oclrun_size", param) }

// isTracked reports whether a variable is a pointer that has a shadow.
func (f *function) isTracked(o *types.Object) bool {
	if o == nil || o.Kind != types.Variable || o.Type.Kind != sig.Pointer {
		return false
	}
	return !o.Shared && o.Type.Space <= types.Private && !f.addressed[o]
}

// bindParam makes the bounds of a kernel's parameter.
func (f *function) bindParam(i int, o *types.Object) {
	var bounds string
	switch {
	case o.Name == "":
		return
	case o.Type.Kind == sig.Sampler:
		bounds = "OCLRUN_ANY_SAMPLER"
	case o.Type.Kind == sig.Image:
		bounds = fmt.Sprintf("oclrun_array(0, 0, 1, %d)", f.array(o, i, types.Global))
	default:
		unit := 1
		if l, err := types.LayoutOf(o.Type.Elem, f.fn.Def.End); err == nil {
			unit = max(l.Size, 1)
		}
		space := o.Type.Elem.Space
		bounds = fmt.Sprintf("oclrun_array(%s, %s, %d, %d)", address(space, o.Name), sizeName(i), unit, f.array(o, i, space))
	}
	fmt.Fprintf(&f.prologue, "oclrun_bounds %s = %s;\n", shadow(o), bounds)
	if o.Type.Kind == sig.Pointer {
		f.prologue.WriteString(f.know(shadow(o)))
	}
}

// entry returns the function as a kernel.
func (f *function) entry() string {
	var params []string
	for i, o := range f.fn.Type.Func.Params {
		if o.Type.Kind == sig.Pointer {
			params = append(params, "ulong "+sizeName(i))
		}
	}
	params = append(params, "__global oclrun_report *oclrun_r")
	context := "oclrun_context oclrun_own; __private oclrun_context *oclrun_c = &oclrun_own; oclrun_c->report = oclrun_r; oclrun_c->rounds = 0; OCLRUN_TABLE\n"
	if f.votes {
		context += "__local uint oclrun_vote; oclrun_c->vote = &oclrun_vote;\n"
	}
	head := f.head(f.fn.Def.Decl, EntryName(f.fn.Name), params, false)
	if !f.fn.Def.Kernel {
		head = "__kernel " + head // its prototype says so
	}
	return head + f.open() + context + f.prologue.String() + f.body + "\n"
}

// helper returns the function as one that instrumented code calls.
func (f *function) helper() string {
	return f.head(f.fn.Def.Decl, helperName(f.fn.Name), helperParams(f.fn), true) + f.open() + f.prologue.String() + f.body + "\n"
}

// open begins the body.
func (f *function) open() string { return " {" + f.pragmasBefore(f.fn.Def.Body.Start+1, setsMode) }

func helperName(name string) string { return "oclrun_checked_" + name }

// helperParams returns what a helper takes after its own parameters.
func helperParams(fn *types.Func) []string {
	params := []string{"__private oclrun_context *oclrun_c"}
	for i, o := range fn.Type.Func.Params {
		switch {
		case !hasBounds(o.Type):
		case o.Name == "":
			params = append(params, fmt.Sprint("oclrun_bounds oclrun_unused", i))
		default:
			params = append(params, "oclrun_bounds "+shadow(o))
		}
	}
	return params
}

// head returns a function's declaration with another name and more parameters.
func (p *program) head(decl *syntax.Decl, name string, more []string, isHelper bool) string {
	d := decl.Declarators[0]
	params := d.Function()
	edits := []edit{replace(d.Ident(), name)}
	if inside := (syntax.Span{Start: params.Start + 1, End: params.End - 1}); inside.Empty() || p.splice(inside) == "void" {
		edits = append(edits, replace(params, "("+strings.Join(more, ", ")+")"))
	} else {
		edits = append(edits, insert(inside.End, ", "+strings.Join(more, ", ")))
	}
	if isHelper {
		edits = append(edits, p.unfitForHelper(decl)...)
	}
	return p.splice(decl.Span, edits...)
}

// unfitForHelper removes what makes a function a kernel, and the promises that it has no effect, since it may now write the report.
func (p *program) unfitForHelper(decl *syntax.Decl) (edits []edit) {
	for _, w := range decl.Specs.Words {
		if w.Class == syntax.Kernel {
			edits = append(edits, edit{syntax.Span{Start: w.At, End: w.At + 1}, ""})
		}
	}
	for _, list := range [][]*syntax.Attribute{decl.Specs.Attributes, decl.Declarators[0].Attributes} {
		for _, a := range list {
			switch a.Name {
			case "const", "pure", "reqd_work_group_size", "work_group_size_hint", "vec_type_hint":
				edits = append(edits, replace(a, ""))
			}
		}
	}
	return edits
}
