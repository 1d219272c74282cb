// Package needs finds what a kernel asks of its launch: formats that suit its image functions, a device queue,
// and room for its private variables.
//
// A launch must get these right even for a kernel of which nothing is proved. So this package reads the checked
// tree, which still exists where inline assembly or a block leaves no IR. It sums each function up once, as a
// sig.Needs, and a library's interface carries those to the programs that link it.
package needs

import (
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// maxDepth bounds the calls in calls that are followed.
const maxDepth = 1024

// An Analyser analyses the functions of one source. It is not safe for concurrent use.
type Analyser struct {
	unit   *types.Unit
	linked map[string][]sig.Overload
	done   map[*types.Func]*summary
	depth  int
}

// A summary is what a caller needs to know of a function.
type summary struct {
	sig.Needs
	calls  []sig.Call // whose needs are yet to be added
	tokens int        // in its body, and in those of the functions that it calls
	asksID bool       // it, or a function that it calls, asks for an id or meets its group
}

// NewAnalyser returns an analyser for a source.
func NewAnalyser(u *types.Unit) *Analyser {
	return &Analyser{unit: u, linked: map[string][]sig.Overload{}, done: map[*types.Func]*summary{}}
}

// Link describes a library's functions. It must come before any analysis.
func (a *Analyser) Link(library sig.Interface) {
	for name := range library.Funcs {
		overloads := library.Needs[name]
		if len(overloads) == 0 { // an earlier release exported it
			overloads = []sig.Overload{{}}
		}
		a.linked[name] = append(a.linked[name], overloads...)
	}
}

// Kernel analyses a kernel whose signature is understood.
func (a *Analyser) Kernel(e *types.External) sig.Needs {
	if e.Body.Empty() {
		return sig.Needs{}
	}
	params := e.Declared[0].Type.Func.Params
	w := walker{Analyser: a, params: params, summary: a.walk(params, a.unit.BodyOf(e).Block)}
	w.followCalls()
	return w.Needs
}

// Function analyses the overloads of a library's function, for callers that won't see their bodies.
func (a *Analyser) Function(name string) (overloads []sig.Overload) {
	if o := a.unit.Lookup(name); o != nil {
		for _, fn := range o.Overloads {
			if fn.Def != nil {
				s := a.defined(fn)
				overloads = append(overloads, sig.Overload{Params: spell(fn), Needs: s.Needs, Calls: s.calls})
			}
		}
	}
	return overloads
}

// spell tells the overloads of a function apart.
func spell(fn *types.Func) string {
	var params []string
	for _, p := range fn.Type.Func.Params {
		name := p.Type.Name()
		if p.Type.Kind == sig.Image {
			name = accessOf(p.Type).String() + " " + name
		}
		params = append(params, name)
	}
	return strings.Join(params, ", ")
}

// defined returns the summary of a function that has a body.
func (a *Analyser) defined(fn *types.Func) *summary {
	if s := a.done[fn]; s != nil {
		return s
	}
	s := new(summary) // a recursive call finds it so, as a body that isn't at hand
	if a.depth == maxDepth {
		return s
	}
	a.done[fn] = s
	a.depth++
	*s = a.walk(fn.Type.Func.Params, a.unit.Body(fn).Block)
	a.depth--
	if s.Private.Inlined > 0 && !a.isInlined(fn, s) {
		s.Private.Inlined = 0
	}
	return s
}

// A walker reads one function's body.
type walker struct {
	*Analyser
	summary
	params []*types.Object

	branches int  // how many lie around the code that is being read
	parted   bool // since an image was used, a jump may have been taken
	// followed holds the tokens that name an image in a way that has been accounted for.
	followed  map[int]bool
	variables map[*types.Object]*variable
}

func (a *Analyser) walk(params []*types.Object, body *syntax.Block) summary {
	w := walker{Analyser: a, params: params}
	w.Read, w.Complete, w.tokens = true, !a.unit.IsForeign(), body.End-body.Start
	for _, p := range params {
		w.countCopy(p.Type, body)
	}
	w.node(body)
	w.hideUnfollowed(body.Span)
	w.countKept()
	return w.summary
}

// node reads a part of the body, which may be nil.
func (w *walker) node(n syntax.Node) {
	switch n := n.(type) {
	case nil:
	case *syntax.If:
		w.choice(n.Cond, n.Then, n.Else)
	case *syntax.Conditional:
		w.choice(n.Cond, n.Then, n.Else)
	case *syntax.Switch:
		w.node(n.Tag)
		w.branch(n.Body)
	case *syntax.Binary:
		w.node(n.X)
		if n.Op == "&&" || n.Op == "||" {
			w.branch(n.Y)
		} else {
			w.node(n.Y)
		}
	case *syntax.Return, *syntax.Jump:
		syntax.Children(n, w.node)
		w.parted = w.parted || len(w.Images) > 0 || slices.ContainsFunc(w.calls, passesImage)
	case *syntax.Measure:
		w.neverRuns(n.Of)
	case *syntax.Specifiers:
		w.neverRuns(n.Typeof)
	case *syntax.Call:
		for _, arg := range n.Args {
			w.node(arg)
		}
		w.call(n)
	case *syntax.Cast:
		if w.unit.TypeOf(n).Kind == sig.Void {
			w.image(n.X)
		}
		w.node(n.X)
	case *syntax.Asm:
		w.hideInAssembly(n.Span)
	case *syntax.BadStmt, *syntax.BadExpr:
		w.unread(n.Tokens())
	default:
		w.notePrivate(n)
	}
}

// choice reads an if statement or a ?:. A side that a constant rules out doesn't count.
func (w *walker) choice(cond syntax.Expr, then, otherwise syntax.Node) {
	w.node(cond)
	v, err := w.unit.Constant(cond)
	if err == nil && v.N == 0 {
		then, otherwise = otherwise, then
	}
	if err != nil || hasLabel(otherwise) {
		w.branch(then)
		w.branch(otherwise)
		return
	}
	w.node(then)
	w.neverRuns(otherwise)
}

func hasLabel(n syntax.Node) (found bool) {
	syntax.Inspect(n, func(inner syntax.Node) bool {
		_, labeled := inner.(*syntax.Labeled)
		found = found || labeled
		return !found
	})
	return found
}

func (w *walker) branch(n syntax.Node) {
	w.branches++
	w.node(n)
	w.branches--
}

// neverRuns passes over code, which may be nil.
func (w *walker) neverRuns(n syntax.Node) {
	syntax.Inspect(n, func(inner syntax.Node) bool {
		if name, ok := inner.(*syntax.Ident); ok {
			w.image(name)
		}
		return true
	})
}

// unread stands for tokens that aren't understood. They may declare anything, and call anything.
func (w *walker) unread(s syntax.Span) {
	w.Complete = false
	for _, at := range w.unit.File.Names(s) {
		w.Queue = w.Queue || enqueues(w.unit.File.Text(at))
		if o := w.unit.ObjectAt(at); o != nil && o.Kind == types.Function {
			w.callOneOf(w.summaries(o.Name, o.Overloads), nil)
		}
	}
}
