package types

import "github.com/oclrun/oclrun/internal/clc/syntax"

// targets says which of break, continue and case have a statement to belong to.
type targets struct{ breaks, continues, cases bool }

func (c *checker) body(fn *Func) *Body {
	block := c.file.Body(fn.Def)
	c.fn, c.problem, c.targets = fn, c.foreign, targets{}
	c.open()
	for _, o := range fn.Type.Func.scope {
		c.declare(o)
	}
	c.stmts(block.List)
	c.close()
	c.fn = nil
	return &Body{block, c.problem}
}

func (c *checker) stmts(list []syntax.Stmt) {
	for _, s := range list {
		c.stmt(s)
	}
}

// scoped checks a statement, which may be nil, that has a scope of its own.
func (c *checker) scoped(s syntax.Stmt, t targets) {
	outer := c.targets
	c.targets = t
	c.open()
	c.stmt(s)
	c.close()
	c.targets = outer
}

// apart checks a block inside an expression. Compilers disagree on which loop a break in a loop's own
// condition leaves, so none may leave it.
func (c *checker) apart(b *syntax.Block) { c.scoped(b, targets{}) }

func (c *checker) stmtExpr(e *syntax.StmtExpr) *Type {
	c.apart(e.Body)
	if last := LastValue(e); last != nil {
		return c.TypeOf(last).Value()
	}
	return Void
}

// LastValue returns the expression that gives a statement expression its value, or nil.
func LastValue(e *syntax.StmtExpr) syntax.Expr {
	if len(e.Body.List) == 0 {
		return nil
	}
	last := e.Body.List[len(e.Body.List)-1]
	if labeled, ok := last.(*syntax.Labeled); ok {
		last = labeled.Stmt
	}
	if s, ok := last.(*syntax.ExprStmt); ok {
		return s.X
	}
	return nil
}

func (c *checker) optional(e syntax.Expr) {
	if e != nil {
		c.expr(e)
	}
}

func (c *checker) stmt(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.Block:
		c.open()
		c.stmts(s.List)
		c.close()
	case *syntax.Decl:
		c.declaration(s)
	case *syntax.ExprStmt:
		c.expr(s.X)
	case *syntax.If:
		c.open()
		c.expr(s.Cond)
		c.scoped(s.Then, c.targets)
		c.scoped(s.Else, c.targets)
		c.close()
	case *syntax.Switch:
		c.open()
		c.expr(s.Tag)
		c.scoped(s.Body, targets{breaks: true, continues: c.targets.continues, cases: true})
		c.close()
	case *syntax.Loop:
		c.open()
		c.stmt(s.Init)
		c.optional(s.Cond)
		c.optional(s.Step)
		c.scoped(s.Body, targets{breaks: true, continues: true, cases: c.targets.cases})
		c.close()
	case *syntax.Jump:
		if s.Keyword == "break" && !c.targets.breaks || s.Keyword == "continue" && !c.targets.continues {
			c.note(s.Start, "a "+s.Keyword+" without its loop")
		}
	case *syntax.Return:
		c.optional(s.X)
	case *syntax.Labeled:
		for _, l := range s.Labels {
			if l.IsCase() && !c.targets.cases {
				c.note(l.Start, "a case without its switch")
			}
			c.optional(l.Value)
			c.optional(l.Last)
		}
		c.stmt(s.Stmt)
	case *syntax.Asm:
		c.note(s.Start, "inline assembly")
	case *syntax.BadStmt:
		c.skip(s.Span, s.Err)
	}
}
