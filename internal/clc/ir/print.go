package ir

import (
	"fmt"
	"strings"
)

// String prints the function with a line for each instruction. A value is called v and a place p, with its ID.
func (f *Func) String() string {
	var b strings.Builder
	params := make([]string, len(f.Params))
	for i, v := range f.Params {
		params[i] = fmt.Sprintf("%v %v", v.Type, v)
	}
	fmt.Fprintf(&b, "%v %s(%s)", f.Result, f.Name, strings.Join(params, ", "))
	f.Body.print(&b, "")
	return b.String() + "\n"
}

// String returns the variable's name with its ID, since scopes may reuse a name.
func (v *Var) String() string { return fmt.Sprintf("%s.%d", v.Name, v.ID) }

func (block *Block) print(b *strings.Builder, indent string) {
	if len(block.Instrs) == 0 && block.Result == nil {
		b.WriteString(" {}")
		return
	}
	b.WriteString(" {\n")
	for _, in := range block.Instrs {
		b.WriteString(indent + "\t" + in.String())
		for _, inner := range in.Blocks {
			inner.print(b, indent+"\t")
		}
		b.WriteString("\n")
	}
	if block.Result != nil {
		b.WriteString(indent + "\tyield " + block.Result.label() + "\n")
	}
	b.WriteString(indent + "}")
}

func (in *Instr) label() string {
	return fmt.Sprint([...]string{Value: "v", Place: "p", Effect: "#"}[in.Op.Class()], in.ID)
}

// String prints the instruction without its blocks.
func (in *Instr) String() string {
	var words []string
	switch {
	case in.Type != nil:
		words = append(words, in.label(), in.Type.String(), "=")
	case in.Op == Loop || in.Op == DoLoop || in.Op == Switch:
		words = append(words, in.label())
	}
	words = append(words, in.Op.String())
	if in.Name != "" {
		words = append(words, in.Name)
	}
	if in.Op == Const || in.Op == Measure {
		words = append(words, fmt.Sprint(in.Int))
	}
	if in.Var != nil {
		words = append(words, in.Var.String())
	}
	if in.Target != nil {
		words = append(words, in.Target.label())
	}
	for _, arg := range in.Args {
		words = append(words, arg.label())
	}
	return strings.Join(words, " ")
}
