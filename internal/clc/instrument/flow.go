package instrument

import (
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// A flow knows which of a function's loops run the same rounds whatever is read from memory. A fault can't keep
// those from ending, so they are left as they are, and a compiler can still unroll them.
type flow struct {
	*types.Unit
	labels map[string]int
	// Variables and statements are the vertices. Each is shaken if it is data or if anything that it depends on is shaken.
	dependents map[vertex][]vertex
	shaken     map[vertex]bool
}

// A vertex is a variable, a statement or an expression that decides what else runs, or a division.
type vertex struct {
	variable *types.Object
	control  syntax.Node
	division syntax.Expr
}

// data is what every read from memory depends on.
var data = vertex{}

func newFlow(unit *types.Unit, fn *types.Func, isEntry bool) *flow {
	f := &flow{Unit: unit, labels: map[string]int{}, dependents: map[vertex][]vertex{}, shaken: map[vertex]bool{}}
	if !isEntry {
		for _, o := range fn.Type.Func.Params {
			f.depend(vertex{variable: o}, data)
		}
	}
	body := unit.Body(fn).Block
	f.walk(body, &enclosing{control: vertex{control: body}, body: vertex{control: body}})
	f.shake(data)
	return f
}

func (f *flow) isCounted(l *syntax.Loop) bool {
	if c, ok := l.Cond.(*syntax.Literal); ok && f.File.Text(c.At) == "0" {
		return true
	}
	return !f.shaken[vertex{control: l}]
}

func (f *flow) jumpsBack(j *syntax.Jump) bool {
	return j.Keyword == "goto" && f.labels[j.Label] < j.Start
}

func (f *flow) depend(v, on vertex) { f.dependents[on] = append(f.dependents[on], v) }

func (f *flow) shake(start vertex) {
	for todo := []vertex{start}; len(todo) > 0; {
		v := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if !f.shaken[v] {
			f.shaken[v] = true
			todo = append(todo, f.dependents[v]...)
		}
	}
}

// enclosing is what decides whether a node runs, the loops and switches around it, and the function's body.
type enclosing struct {
	control, body vertex
	leavable      []vertex
}

// walk notes what the variables that n assigns depend on.
func (f *flow) walk(n syntax.Node, around *enclosing) {
	switch n := n.(type) {
	case *syntax.If:
		around = f.enter(n, n.Cond, around, false)
	case *syntax.Conditional:
		around = f.enter(n, n.Cond, around, false)
	case *syntax.Binary:
		if n.Op == "&&" || n.Op == "||" {
			around = f.enter(n, n.X, around, false)
		}
		f.divide(n, n.Op, n.Y)
	case *syntax.Switch:
		around = f.enter(n, n.Tag, around, true)
	case *syntax.Loop:
		around = f.enter(n, n.Cond, around, true)
	case *syntax.Label:
		f.labels[n.Name] = n.Start
	case *syntax.Jump, *syntax.Return:
		f.jump(n, around)
	case *syntax.Declarator:
		if name := n.Ident(); name != nil && n.Init != nil {
			f.read(vertex{variable: f.ObjectOf(name)}, n.Init)
		}
	case *syntax.Assign:
		f.assign(n.X, n.Y, around.control)
		f.divide(n, n.Op, n.Y)
	case *syntax.IncDec:
		f.assign(n.X, nil, around.control)
	case *syntax.Unary:
		if n.Op == "&" {
			f.assign(n.X, nil, data)
		}
	}
	syntax.Children(n, func(child syntax.Node) { f.walk(child, around) })
}

// enter returns what encloses the parts of n, which has a condition or a nil one.
func (f *flow) enter(n syntax.Node, condition syntax.Expr, around *enclosing, leavable bool) *enclosing {
	inner := *around
	inner.control = vertex{control: n}
	f.depend(inner.control, around.control)
	f.read(inner.control, condition)
	if leavable {
		inner.leavable = append(inner.leavable[:len(inner.leavable):len(inner.leavable)], inner.control)
	}
	return &inner
}

// jump makes everything that a jump may leave depend on whatever decides it.
func (f *flow) jump(n syntax.Node, around *enclosing) {
	if j, ok := n.(*syntax.Jump); ok && j.Keyword == "goto" {
		f.depend(around.body, data)
	}
	for _, v := range around.leavable {
		f.depend(v, around.control)
	}
}

// divide makes e depend on its right operand, if it is a division of integers.
func (f *flow) divide(e syntax.Expr, op string, operand syntax.Expr) {
	if (op == "/" || op == "%") && f.TypeOf(operand).Scalar().IsInteger() && f.TypeOf(e).Scalar().Kind != sig.Float {
		f.read(vertex{division: e}, operand)
	}
}

// dividesByData reports whether e is a division of integers whose divisor a fault may make zero.
func (f *flow) dividesByData(e syntax.Expr) bool { return f.shaken[vertex{division: e}] }

// assign notes that the variable of an lvalue, if it has one, depends on a value and on a vertex.
func (f *flow) assign(target, value syntax.Expr, on vertex) {
	syntax.Inspect(target, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Paren:
			return true
		case *syntax.Member:
			return !n.Arrow
		case *syntax.Index:
			if f.TypeOf(n.X).Kind == sig.Vector {
				f.assign(n.X, nil, data)
			}
		case *syntax.Ident:
			v := vertex{variable: f.ObjectOf(n)}
			f.depend(v, on)
			f.read(v, value)
		}
		return false
	})
}

// read makes v depend on all that an expression reads. e may be nil.
func (f *flow) read(v vertex, e syntax.Expr) {
	if e == nil {
		return
	}
	syntax.Inspect(e, func(n syntax.Node) bool {
		isData := false
		switch n := n.(type) {
		case *syntax.Measure:
			return false
		case *syntax.Index, *syntax.StmtExpr:
			isData = true
		case *syntax.Unary:
			isData = n.Op == "*"
		case *syntax.Member:
			isData = n.Arrow
		case *syntax.Call:
			isData = !f.isPure(n)
		case *syntax.Ident:
			if o := f.ObjectOf(n); o != nil && o.Kind == types.Variable {
				f.depend(v, vertex{variable: o})
				isData = o.Type.Space == types.Local || o.Type.Space == types.Global
			}
		}
		if isData {
			f.depend(v, data)
		}
		return !isData
	})
}

// isPure reports whether a call's result depends only on its arguments' values and the launch's sizes.
func (f *flow) isPure(call *syntax.Call) bool {
	for _, arg := range call.Args {
		if hasBounds(f.TypeOf(arg).Value()) {
			return false
		}
	}
	return f.ObjectOf(call.Func) == nil && types.IsStandard(call.Func.Name) && !isCollective(call.Func.Name)
}
