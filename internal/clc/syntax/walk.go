package syntax

import (
	"fmt"
	"strings"
)

// Inspect calls visit for n and, unless that returns false, for everything in n, in the source's order.
// n may be nil.
func Inspect(n Node, visit func(Node) bool) {
	if n != nil && visit(n) {
		Children(n, func(child Node) { Inspect(child, visit) })
	}
}

// Children calls visit for each node that n holds directly.
func Children(n Node, visit func(Node)) {
	each := func(nodes ...Node) {
		for _, child := range nodes {
			if child != nil {
				visit(child)
			}
		}
	}
	switch n := n.(type) {
	case *Paren:
		each(n.X)
	case *Unary:
		each(n.X)
	case *IncDec:
		each(n.X)
	case *Binary:
		each(n.X, n.Y)
	case *Assign:
		each(n.X, n.Y)
	case *Conditional:
		each(n.Cond, n.Then, n.Else)
	case *Index:
		each(n.X, n.Y)
	case *Member:
		each(n.X)
	case *Call:
		each(n.Func)
		all(n.Args, visit)
	case *Cast:
		each(n.Type, n.X)
	case *VectorLiteral:
		each(n.Type)
		all(n.Elems, visit)
	case *CompoundLiteral:
		each(n.Type, n.List)
	case *InitList:
		all(n.Elems, visit)
	case *Measure:
		each(n.Of)
	case *StmtExpr:
		each(n.Body)
	case *BlockLiteral:
		each(n.Body)

	case *Block:
		all(n.List, visit)
	case *ExprStmt:
		each(n.X)
	case *If:
		each(n.Cond, n.Then, n.Else)
	case *Switch:
		each(n.Tag, n.Body)
	case *Loop:
		if n.Keyword == "do" {
			each(n.Body, n.Cond)
		} else {
			each(n.Init, n.Cond, n.Step, n.Body)
		}
	case *Return:
		each(n.X)
	case *Labeled:
		all(n.Labels, visit)
		each(n.Stmt)
	case *Label:
		each(n.Value, n.Last)

	case *Decl:
		each(n.Specs)
		all(n.Declarators, visit)
	case *TypeName:
		each(n.Specs, n.Declarator)
	case *Specifiers:
		all(n.Attributes, visit)
		if n.Tagged != nil {
			each(n.Tagged)
		}
		each(n.Typeof)
	case *Attribute:
		all(n.Args, visit)
	case *Tagged:
		all(n.Attributes, visit)
		all(n.Members, visit)
		all(n.Enumerators, visit)
	case *Enumerator:
		each(n.Name, n.Value)
	case *Declarator:
		n.children(each)
	case *Params:
		all(n.List, visit)
	}
}

func (d *Declarator) children(each func(...Node)) {
	if d.Name != nil {
		each(d.Name)
	}
	if d.Inner != nil {
		each(d.Inner)
	}
	if d.Params != nil {
		each(d.Params)
	}
	for _, s := range d.Sizes {
		each(s.Len)
	}
	for _, a := range d.Attributes {
		each(a)
	}
	each(d.Width, d.Init)
}

func all[N Node](nodes []N, visit func(Node)) {
	for _, n := range nodes {
		visit(n)
	}
}

// Format prints a tree on one line. Each node stands in braces with its kind, and with its children in the
// place of their tokens; a name or a literal stands alone.
func (f *File) Format(n Node) string {
	var b strings.Builder
	f.format(&b, n)
	return b.String()[1:]
}

// format returns where it has got to, which for a declarator is past its initializer.
func (f *File) format(b *strings.Builder, n Node) (next int) {
	next = n.Tokens().Start
	spellUpTo := func(end int) {
		for ; next < end; next++ {
			b.WriteString(" " + f.Text(next))
		}
	}
	switch n.(type) {
	case *Ident, *Literal:
		spellUpTo(n.Tokens().End)
		return next
	}
	b.WriteString(" {" + strings.TrimPrefix(fmt.Sprintf("%T", n), "*syntax."))
	Children(n, func(child Node) {
		// Attributes may stand anywhere in a declarator, so one may have been spelled already.
		if s := child.Tokens(); s.Start >= next && !s.Empty() {
			spellUpTo(s.Start)
			next = f.format(b, child)
		}
	})
	spellUpTo(n.Tokens().End)
	b.WriteString("}")
	return next
}
