package plan

import (
	"fmt"
	"strings"

	"github.com/oclrun/oclrun/internal/bounds"
	"github.com/oclrun/oclrun/internal/clc/access"
)

// An Overrun is an access outside an array. It is the twin of the public BoundsError.
type Overrun struct {
	Kernel, Param, File string
	Line                int
	Index, Len          int64
	Write               bool
}

// refuseOverrun returns the error that gives a witness, and the remedy.
func (p *Plan) refuseOverrun(o *bounds.Overrun) error {
	array := o.Array
	facts := Overrun{Kernel: p.Sig.Name, Param: array.Name, File: o.File, Line: o.Line, Index: o.Index, Len: o.Len, Write: o.Write}
	var a *Argument
	switch array.Kind {
	case access.Argument, access.Image:
		a = &p.Args[array.Param]
	case access.IDType:
		facts.Param = ""
	}
	cause := p.Face.BoundsError(facts, fmt.Sprintf("%s:%d %s", o.File, o.Line, p.describeOverrun(o, a)))
	if a == nil {
		return p.Errorf("%w", cause)
	}
	return p.Face.argError(p.Sig.Name, a.Param.Name, a.Index, cause)
}

// describeOverrun says what happens and what to do. a is nil if the array is no argument.
func (p *Plan) describeOverrun(o *bounds.Overrun, a *Argument) string {
	name, verb, who := o.Array.Name, "reads", "work-item "+p.formatID(o.WorkItem)
	if o.Write {
		verb = "writes"
	}
	switch {
	case o.Array.Kind == access.IDType:
		return fmt.Sprintf("keeps an id in %s, which can't hold that of %s; use size_t or a smaller ocl.GlobalSize, or write a cast if it is meant to wrap", withArticle(name), who)
	case o.Overflow:
		return fmt.Sprintf("%s %s in %s at an index that overflows its type; compute it in size_t or long", verb, name, who)
	case o.Array.Kind == access.Image:
		return fmt.Sprintf("%s %s at %c = %d in %s, but %s is %d pixels %s; %s",
			verb, name, "xyz"[o.Axis], o.Index, who, name, o.Len, [...]string{"wide", "high", "deep"}[o.Axis], p.remedy("pass a larger image"))
	}
	what := fmt.Sprintf("%s %s[%d] in %s, but %s", verb, name, o.Index, who, name)
	switch {
	case a != nil && a.Kind == NullPointer:
		return fmt.Sprintf("%s is null; %s", what, p.suggest(a.Param))
	case o.Index < 0:
		return what + " begins at 0; test the index in the kernel, or check the scalars"
	case a == nil:
		return fmt.Sprintf("%s has %d elements; declare it larger, or check the sizes and the scalars", what, o.Len)
	case a.Kind == LocalMemory:
		return fmt.Sprintf("%s has %d elements; pass a larger ocl.LocalMem, or a smaller ocl.LocalSize", what, o.Len)
	}
	return fmt.Sprintf("%s has %d elements; %s", what, o.Len, p.remedy("pass a longer one"))
}

// remedy adds the ways out that any overrun past an end has.
func (p *Plan) remedy(first string) string {
	var last [3]int
	for d := range last {
		last[d] = p.Whole.Offset[d] + p.Whole.Global[d] - 1
	}
	return fmt.Sprintf("%s, check the scalars, or pass a smaller ocl.GlobalSize (the ids run up to %s)", first, p.formatID(last))
}

// formatID spells a work-item's id: 7, or (7, 3).
func (p *Plan) formatID(id [3]int) string {
	if p.Whole.Dims == 1 {
		return fmt.Sprint(id[0])
	}
	parts := make([]string, p.Whole.Dims)
	for d := range parts {
		parts[d] = fmt.Sprint(id[d])
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func withArticle(typeName string) string {
	if typeName == "int" {
		return "an int"
	}
	return "a " + typeName
}
