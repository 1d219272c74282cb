package ir

import (
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// A Program builds a unit's functions on request. It is not safe for concurrent use.
type Program struct {
	Unit  *types.Unit
	funcs map[*types.Func]*Func
}

// NewProgram returns the program of a unit.
func NewProgram(u *types.Unit) *Program { return &Program{u, make(map[*types.Func]*Func)} }

// Func returns a function that has a body, or else the problem that keeps that from being understood.
func (p *Program) Func(fn *types.Func) (*Func, *syntax.Error) {
	if f := p.funcs[fn]; f != nil {
		return f, nil
	}
	body := p.Unit.Body(fn)
	if body.Problem != nil {
		return nil, body.Problem
	}
	p.funcs[fn] = build(p.Unit, fn, body.Block)
	return p.funcs[fn], nil
}

// A builder turns one checked body, which has no problem, into a Func.
type builder struct {
	unit *types.Unit
	fn   *Func
	vars map[*types.Object]*Var

	pending   []*Instr // of the blocks that are open, innermost last
	unordered int      // inside operands whose order of evaluation is open
	targets   targets
	scopes    []scope // those that are open

	// Instructions and their lists are cut from these, which saves most allocations.
	spareInstrs []Instr
	spareLists  []*Instr
}

// targets are the statements that break, continue and case belong to.
type targets struct {
	breaks, continues, cases *Instr
	outsideSwitch            int // how many scopes are open around that switch
}

func build(u *types.Unit, fn *types.Func, body *syntax.Block) *Func {
	signature := fn.Type.Func
	b := &builder{unit: u, fn: &Func{Name: fn.Name, Result: signature.Result}, vars: make(map[*types.Object]*Var)}
	for _, param := range signature.Params {
		b.variable(param).Stores = 1
	}
	b.fn.Params = b.fn.Vars[:len(signature.Params):len(signature.Params)]
	b.fn.Body = b.block(func() *Instr {
		b.stmt(body)
		return nil
	})
	return b.fn
}

func (b *builder) variable(o *types.Object) *Var {
	v := b.vars[o]
	if v == nil {
		v = &Var{Object: o, ID: len(b.fn.Vars), InMemory: o.Shared || !isSimple(o.Type)}
		b.vars[o], b.fn.Vars = v, append(b.fn.Vars, v)
		b.mention(o.Type)
	}
	return v
}

// isSimple reports whether a variable of type t is one work-item's own number, pointer or image.
func isSimple(t *types.Type) bool {
	if t.Inferred || t.Space == types.Local {
		return false
	}
	return t.IsNumber() || t.Kind == sig.Pointer || t.Kind == sig.Image
}

func (b *builder) mention(t *types.Type) { b.fn.UsesLocal = b.fn.UsesLocal || t.MentionsLocal() }

// block returns what fill emits as a block, with fill's result.
func (b *builder) block(fill func() *Instr) *Block {
	start := len(b.pending)
	result := fill()
	block := &Block{b.list(b.pending[start:]), result}
	b.pending = b.pending[:start]
	return block
}

func (b *builder) list(instrs []*Instr) []*Instr {
	n := len(instrs)
	if n > len(b.spareLists) {
		b.spareLists = make([]*Instr, max(n, 128))
	}
	list := b.spareLists[:n:n]
	b.spareLists = b.spareLists[n:]
	copy(list, instrs)
	return list
}

// emit adds an instruction to the innermost open block. The caller sets its other fields.
func (b *builder) emit(op Op, t *types.Type, n syntax.Node, args ...*Instr) *Instr {
	if len(b.spareInstrs) == 0 {
		b.spareInstrs = make([]Instr, 16)
	}
	in := &b.spareInstrs[0]
	b.spareInstrs = b.spareInstrs[1:]
	in.Op, in.Unordered, in.ID, in.Type, in.Args, in.Node = op, b.unordered > 0, b.fn.Instrs, t, b.list(args), n
	b.fn.Instrs++
	b.pending = append(b.pending, in)
	return in
}
