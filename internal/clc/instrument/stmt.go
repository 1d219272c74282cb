package instrument

import (
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// These leave a loop once the launch has failed: each work-item by itself, or the whole group at once.
const (
	itemStop  = "if (oclrun_stops(oclrun_c)) break;"
	groupStop = "oclrun_propose(oclrun_c); if (oclrun_group_stops(oclrun_c)) break;"
)

// stmt returns a statement with its checks.
func (f *function) stmt(s syntax.Stmt) string {
	switch s := s.(type) {
	case *syntax.Block:
		return f.block(s, nil)
	case *syntax.Decl:
		return f.decl(s)
	case *syntax.Loop:
		return f.loop(s)
	case *syntax.Return:
		if s.X != nil && f.fn.Type.Func.Result.Kind == sig.Pointer {
			return f.returnPointer(s.X)
		}
	case *syntax.Jump:
		if f.flow.jumpsBack(s) {
			return "{ if (!oclrun_stops(oclrun_c)) " + f.spell(s) + " }"
		}
	}
	return f.parts(s)
}

// parts returns a node with the checks of the statements and expressions that it holds.
func (f *function) parts(n syntax.Node) string {
	var edits []edit
	syntax.Children(n, func(child syntax.Node) {
		switch child := child.(type) {
		case syntax.Stmt:
			if !child.Tokens().Empty() {
				edits = append(edits, replace(child, f.stmt(child)))
			}
		case syntax.Expr:
			edits = append(edits, replace(child, f.value(child)))
		}
	})
	return f.splice(n.Tokens(), edits...)
}

// block returns a block with its checks. If special is set, it may give some statements' texts itself.
func (f *function) block(b *syntax.Block, special map[syntax.Stmt]string) string {
	var edits []edit
	for _, s := range b.List {
		text, ok := special[s]
		if !ok {
			text = f.stmt(s)
		}
		edits = append(edits, replace(s, text))
		if d, ok := s.(*syntax.Decl); ok {
			edits = append(edits, insert(d.End+1, f.knowDeclared(d)))
		}
	}
	return f.splice(b.Span, edits...)
}

// variables returns the variables that a declaration has, by their declarators.
func (f *function) variables(d *syntax.Decl, visit func(*syntax.Declarator, *types.Object)) {
	for _, declarator := range d.Declarators {
		if name := declarator.Ident(); name != nil {
			if o := f.ObjectOf(name); o != nil && o.Kind == types.Variable {
				visit(declarator, o)
			}
		}
	}
}

// knowDeclared enters the arrays that other work-items may have pointers to in this one's table.
func (f *function) knowDeclared(d *syntax.Decl) (statements string) {
	f.variables(d, func(_ *syntax.Declarator, o *types.Object) {
		if o.Type.Space >= types.Global && isMemory(o.Type) {
			statements += f.know(f.boundsOfVariable(o))
		}
	})
	return statements
}

func (f *function) decl(d *syntax.Decl) string {
	var edits []edit
	f.variables(d, func(declarator *syntax.Declarator, o *types.Object) {
		init := declarator.Init
		if f.isTracked(o) {
			fmt.Fprintf(&f.prologue, "oclrun_bounds %s = OCLRUN_ANYWHERE;\n", shadow(o))
		}
		switch {
		case init == nil, o.Shared, o.Type.Space == types.Constant: // the compiler works those out
		case f.isTracked(o):
			edits = append(edits, replace(init, f.initPointer(o, init)))
		default:
			edits = append(edits, replace(init, f.escaping(init)))
		}
	})
	return f.splice(d.Span, edits...)
}

// initPointer returns the initializer of a pointer variable, which also sets its shadow.
func (f *function) initPointer(o *types.Object, init syntax.Expr) string {
	if list, ok := init.(*syntax.InitList); ok && len(list.Elems) == 1 {
		init = list.Elems[0]
	}
	s := f.newSteps()
	p := s.pointer(init)
	f.noteConversion(o.Type, init)
	s.add("%s = %s", shadow(o), p.bounds)
	return s.result(fmt.Sprintf("(__typeof__(%s))(%s)", o.Name, p.text))
}

func (f *function) returnPointer(e syntax.Expr) string {
	s := f.newSteps()
	p := s.heldPointer(e)
	f.noteConversion(f.fn.Type.Func.Result, e)
	s.add("oclrun_c->returned = %s", p.bounds)
	s.add("return %s", p.text)
	return s.block()
}

// loop lets a loop stop after a fault, if that may have taken away its reason to end.
func (f *function) loop(l *syntax.Loop) string {
	if f.flow.isCounted(l) {
		return f.parts(l)
	}
	var edits []edit
	if l.Init != nil {
		edits = append(edits, replace(l.Init, f.stmt(l.Init)))
	}
	for _, e := range []syntax.Expr{l.Cond, l.Step} {
		if e != nil {
			edits = append(edits, replace(e, f.value(e)))
		}
	}
	return f.splice(l.Span, append(edits, f.stoppableBody(l)...)...)
}

func (f *function) stoppableBody(l *syntax.Loop) []edit {
	b, ok := l.Body.(*syntax.Block)
	if !ok || !slices.ContainsFunc(b.List, f.isBarrier) {
		return f.bodyAfter(itemStop, l)
	}
	f.votes = true
	at := slices.IndexFunc(b.List, f.isBarrier)
	if slices.ContainsFunc(b.List[:at], continues) { // the group may never reach the barrier again
		return f.bodyAfter(groupStop, l)
	}
	barrier := b.List[at]
	return []edit{replace(b, f.block(b, map[syntax.Stmt]string{barrier: f.stmt(barrier) + groupStop}))}
}

// continues reports whether a statement may go on to the next round of the loop around it.
func continues(s syntax.Stmt) (found bool) {
	syntax.Inspect(s, func(n syntax.Node) bool {
		if j, ok := n.(*syntax.Jump); ok && j.Keyword == "continue" {
			found = true
		}
		_, isLoop := n.(*syntax.Loop)
		return !isLoop
	})
	return found
}

// bodyAfter puts a statement before a loop's body, and before the pragmas and attributes that belong to that.
func (f *function) bodyAfter(statement string, l *syntax.Loop) []edit {
	start := l.Start + 1
	if f.File.Text(l.Start) != "do" {
		start = f.File.After(start)
	}
	return []edit{insert(start, "{ "+statement+" "), replace(l.Body, f.stmt(l.Body)+" }")}
}

// isBarrier reports whether a statement is one that the whole group reaches together.
func (f *function) isBarrier(s syntax.Stmt) bool {
	e, ok := s.(*syntax.ExprStmt)
	if !ok {
		return false
	}
	call, ok := e.X.(*syntax.Call)
	return ok && f.ObjectOf(call.Func) == nil && (call.Func.Name == "barrier" || call.Func.Name == "work_group_barrier")
}
