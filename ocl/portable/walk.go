package portable

import (
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// A walker checks one declaration at file scope, with its body. It goes through the tree for the rules about
// types, and then through the tokens for those about words, which also reaches what the parser didn't understand.
type walker struct {
	*checker
	function *function // that is being defined, or nil

	inBody bool
	result *types.Type // what a return converts to
	unread syntax.Expr // the operand of the latest & or sizeof
	local  localMemory

	// What the tree says of single tokens:
	ownNames      map[int]bool         // members, tags and labels, which have no object
	allowedOrders map[int]bool         // the memory orders of fences and initializers
	calls         map[int]*syntax.Call // by the function's name
}

func (c *checker) external(e *types.External) {
	w := &walker{
		checker: c, function: c.definedBy(e), result: types.Unknown,
		ownNames: map[int]bool{}, allowedOrders: map[int]bool{}, calls: map[int]*syntax.Call{},
	}
	if e.Decl != nil {
		w.sharedVariables(e.Decl)
		syntax.Inspect(e.Decl, w.visit)
	}
	if !e.Body.Empty() {
		w.body(e)
	}
	for at := e.Start; at < max(e.End, e.Body.End); at++ {
		w.token(at)
	}
}

func (w *walker) body(e *types.External) {
	w.inBody = true
	if len(e.Declared) > 0 && e.Declared[0].Type.Func != nil {
		w.result = e.Declared[0].Type.Func.Result
	}
	syntax.Inspect(w.unit.BodyOf(e).Block, w.visit)
	w.localLimit(w.unit.File.FunctionName(e.External))
}

func (w *walker) visit(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Decl:
		if n.Specs.Has("static") || n.Specs.Has("extern") {
			w.staticVariables(n)
		}
	case *syntax.Declarator:
		w.declarator(n)
	case *syntax.Tagged:
		if n.Tag != nil {
			w.ownNames[n.Tag.At] = true
		}
	case *syntax.Label:
		w.ownNames[n.Start] = true
	case *syntax.Jump:
		w.ownNames[n.End-2] = true // before the semicolon
	case *syntax.Return:
		if n.X != nil {
			w.conversion(n.X, w.result)
		}
	case *syntax.BadStmt:
		w.unreadLocal(n)
	case *syntax.BlockLiteral:
		outer := w.result
		w.result = types.Unknown // a return in a block leaves only the block
		syntax.Inspect(n.Body, w.visit)
		w.result = outer
		return false
	case syntax.Expr:
		w.expr(n)
	}
	return true
}

func (w *walker) expr(e syntax.Expr) {
	switch e := e.(type) {
	case *syntax.Unary:
		switch e.Op {
		case "&":
			w.unread = syntax.Unparen(e.X)
		case "*":
			w.halfValue(e)
		}
	case *syntax.Measure:
		if operand, ok := e.Of.(syntax.Expr); ok {
			w.unread = syntax.Unparen(operand)
		}
	case *syntax.Index:
		w.halfValue(e)
	case *syntax.Member:
		w.halfValue(e)
		w.components(e)
	case *syntax.Cast:
		w.halfValue(e)
		w.cast(e)
	case *syntax.Binary:
		switch e.Op {
		case "==", "!=", "<", ">", "<=", ">=", "-":
			w.comparison(e.X, e.Y)
		}
	case *syntax.IncDec:
		w.store(e.X)
	case *syntax.Assign:
		w.store(e.X)
		if e.Op == "" {
			w.conversion(e.Y, w.unit.TypeOf(e))
		}
	case *syntax.InitList:
		for elem, part := range w.unit.Parts(e) {
			w.conversion(elem, part)
		}
	case *syntax.Call:
		w.call(e)
	}
}
