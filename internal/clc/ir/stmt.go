package ir

import (
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

func (b *builder) stmts(list []syntax.Stmt) {
	for _, s := range list {
		b.stmt(s)
	}
}

// A scope is one of C's, with the variables that it declares.
type scope struct {
	vars    []*Var
	entered bool // a label lets control into its middle
}

func (b *builder) openScope() { b.scopes = append(b.scopes, scope{}) }

func (b *builder) closeScope() {
	last := len(b.scopes) - 1
	for _, v := range b.scopes[last].vars {
		v.Skippable = v.Skippable || b.scopes[last].entered
	}
	b.scopes = b.scopes[:last]
}

// nested returns a statement, which may be nil, as a block.
func (b *builder) nested(s syntax.Stmt, t targets) *Block {
	outer := b.targets
	b.targets = t
	b.openScope()
	defer b.closeScope()
	block := b.block(func() *Instr {
		b.stmt(s)
		return nil
	})
	b.targets = outer
	return block
}

// valueBlock returns an expression, which may be nil, as a block with its value.
func (b *builder) valueBlock(e syntax.Expr) *Block {
	return b.block(func() *Instr {
		if e == nil {
			return nil
		}
		return b.value(e)
	})
}

func (b *builder) stmt(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.Block:
		b.openScope()
		defer b.closeScope()
		b.stmts(s.List)
	case *syntax.Decl:
		for _, d := range s.Declarators {
			b.declare(d)
		}
	case *syntax.ExprStmt:
		b.value(s.X)
	case *syntax.If:
		in := b.emit(If, nil, s, b.value(s.Cond))
		in.Blocks = []*Block{b.nested(s.Then, b.targets), b.nested(s.Else, b.targets)}
	case *syntax.Switch:
		tag := b.value(s.Tag)
		in := b.emit(Switch, nil, s, b.convert(tag, types.Promote(tag.Type), s.Tag))
		in.Blocks = []*Block{b.nested(s.Body, targets{in, b.targets.continues, in, len(b.scopes)})}
	case *syntax.Loop:
		b.loop(s)
	case *syntax.Jump:
		b.jump(s)
	case *syntax.Return:
		if s.X == nil {
			b.emit(Return, nil, s)
		} else {
			b.emit(Return, nil, s, b.convert(b.value(s.X), b.fn.Result, s.X))
		}
	case *syntax.Labeled:
		for _, l := range s.Labels {
			b.label(l)
		}
		b.stmt(s.Stmt)
	}
}

func (b *builder) declare(d *syntax.Declarator) {
	name := d.Ident()
	if name == nil || b.unit.ObjectOf(name).Kind != types.Variable {
		return
	}
	v := b.variable(b.unit.ObjectOf(name))
	v.Skippable = b.fn.HasGoto // an earlier goto may lead past it
	innermost := &b.scopes[len(b.scopes)-1]
	innermost.vars = append(innermost.vars, v)
	b.emit(Declare, nil, name).Var = v
	if d.Init == nil {
		return
	}
	value := b.value(d.Init)
	b.store(b.place(name), value, name)
}

func (b *builder) loop(s *syntax.Loop) {
	b.openScope()
	defer b.closeScope()
	b.stmt(s.Init)
	in := b.emit(Loop, nil, s)
	if s.Keyword == "do" {
		in.Op = DoLoop
	}
	inner := b.targets
	inner.breaks, inner.continues = in, in
	in.Blocks = make([]*Block, 3)
	in.Blocks[LoopTest] = b.valueBlock(s.Cond)
	in.Blocks[LoopBody] = b.nested(s.Body, inner)
	in.Blocks[LoopStep] = b.valueBlock(s.Step)
	in.Blocks[LoopStep].Result = nil
}

func (b *builder) jump(s *syntax.Jump) {
	if s.Keyword == "goto" {
		b.emit(Goto, nil, s).Name = s.Label
		b.fn.HasGoto = true
		return
	}
	in := b.emit(Break, nil, s)
	in.Target = b.targets.breaks
	if s.Keyword == "continue" {
		in.Op, in.Target = Continue, b.targets.continues
	}
	in.Target.Int++
}

func (b *builder) label(l *syntax.Label) {
	if !l.IsCase() {
		b.emit(Label, nil, l).Name = l.Name
		b.letIn(1) // in the outermost scope, only an earlier goto can pass a declaration
		return
	}
	in := b.emit(Case, nil, l)
	in.Target = b.targets.cases
	for _, e := range []syntax.Expr{l.Value, l.Last} {
		if e != nil {
			in.Blocks = append(in.Blocks, b.block(func() *Instr { return b.convert(b.value(e), in.Target.Args[0].Type, e) }))
		}
	}
	b.letIn(b.targets.outsideSwitch)
}

// letIn notes that a jump from outside the first scopes can enter all the others in their middle.
func (b *builder) letIn(first int) {
	for i := first; i < len(b.scopes); i++ {
		b.scopes[i].entered = true
	}
}
