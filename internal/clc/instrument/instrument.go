// Package instrument writes a kernel anew, so that it checks each of its accesses as it runs. It calls no driver.
//
// Every pointer travels with the bounds of the array that it came from: a variable has them in a second
// variable, and a function takes and returns them beside its pointers. A pointer that passes through memory or
// an integer finds them again in a small table. So an index is held to its own array, however far it strays.
//
// An access that fails its check is left out, and reads as zero. The first one is written to a report. Loops
// whose end may depend on data look at the report now and then, and stop once it is filled.
//
// The result is the preprocessed source with a checked copy of each function that the kernels reach. Its checks
// are the functions of checks.cl. It needs statement expressions and __typeof__, which every compiler that is
// based on Clang has.
package instrument

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

//go:embed checks.cl
var checks string

// maxText bounds the result, in which deeply nested accesses repeat their operands.
const maxText = 256 << 20

// The sizes of what a work-item keeps in checks.cl: its context and its temporaries, the fixed part of an
// oclrun_table, and an oclrun_bounds.
const (
	contextBytes = 256
	tableBytes   = 8 + 16*(8+boundsBytes)
	boundsBytes  = 24
)

// Options says what is checked beside the bounds, and how.
type Options struct {
	// NonFinite reports a NaN or an infinity that is stored in global memory or an image, and a NaN in local memory.
	NonFinite bool
	// Simulated is for a simulator, which can't run what inlining makes of the checks, and reports data races.
	Simulated bool
}

// A Program is an instrumented source.
//
// Each kernel's name is that of EntryName. After its own parameters it takes the bytes behind each pointer
// among them, as ulongs, and then a global pointer to a zeroed Report. A sampler that it is given must clamp
// or repeat its coordinates.
type Program struct {
	Text string
	// Unprovable says that some check covers more than the proofs of package bounds do, such as an alignment.
	Unprovable bool
	// PrivateBytes is about what the checks add to a work-item's private memory.
	PrivateBytes int

	source *cpp.Result
	sites  []Site
	arrays []Array
}

// EntryName returns what a kernel is called in a Program.
func EntryName(kernel string) string { return "oclrun_kernel_" + kernel }

// Params returns how many parameters a kernel has in a Program.
func Params(k *sig.Kernel) int {
	n := len(k.Params) + 1
	for _, p := range k.Params {
		n += bit(p.Type.Kind == sig.Pointer)
	}
	return n
}

// Kernels instruments the named kernels of a source. The error says what can't be instrumented, and where.
func Kernels(unit *types.Unit, names []string, options Options) (_ *Program, err error) {
	p := &program{Unit: unit, Options: options, reached: map[*types.Func]bool{}, arrayOf: map[*types.Object]int{}}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *syntax.Error:
			err = fmt.Errorf("%s at %v", r.Msg, unit.File.Position(r.At))
		default:
			panic(r)
		}
	}()
	if unit.IsForeign() {
		return nil, fmt.Errorf("%s isn't understood", cmp.Or(unit.File.Src.Foreign, "some of its source"))
	}
	p.source, p.kernels = unit.File.Src, kernelNames(unit)
	p.hasStrings = slices.ContainsFunc(p.source.Tokens, func(t cpp.Token) bool { return t.Kind == cpp.String })
	p.arrays = []Array{unknownArray: {Param: -1}, noArray: {Param: -1, Null: true}}
	entries := map[*syntax.External]*function{}
	for _, name := range names {
		o := unit.Lookup(name)
		if o == nil || len(o.Overloads) != 1 || o.Overloads[0].Def == nil || o.IsObscure() {
			return nil, fmt.Errorf("the definition of %s isn't understood", name)
		}
		entries[o.Overloads[0].Def] = p.rewrite(o.Overloads[0], true)
	}
	copies := map[*syntax.External]*function{}
	for i := 0; i < len(p.called); i++ { // it grows meanwhile
		copies[p.called[i].Def] = p.rewrite(p.called[i], false)
	}
	p.Text, p.PrivateBytes = p.assemble(entries, copies), contextBytes
	if p.finds {
		p.PrivateBytes += tableBytes + p.known*boundsBytes
	}
	return &p.Program, nil
}

// program is the state of instrumenting one source. A panic with a *syntax.Error ends that.
type program struct {
	Program
	*types.Unit
	Options

	kernels map[string]bool
	reached map[*types.Func]bool
	called  []*types.Func
	arrayOf map[*types.Object]int // indexes arrays
	// known counts the arrays that a work-item enters in its table, beside those of the program's scope.
	known int
	// finds says that some pointer's bounds are looked up, and votes that some loop asks its whole group whether to stop.
	finds, votes bool
	written      int // bytes so far
	// hasStrings says that constant memory may hold string literals, which are in no table.
	hasStrings bool
	// opened is the first token inside the body that is being rewritten. The pragmas that must come first there are written apart.
	opened int
}

// refuse gives up, because of what stands at a token.
func refuse(at int, what string) { panic(&syntax.Error{At: at, Msg: what}) }

// reach has a function instrumented.
func (p *program) reach(fn *types.Func) {
	if !p.reached[fn] {
		p.reached[fn] = true
		p.called = append(p.called, fn)
	}
}

// assemble writes the whole text. All but the kernels stays, since a function's own declaration gives the type of its calls.
func (p *program) assemble(entries, copies map[*syntax.External]*function) string {
	var b strings.Builder
	next := 0
	for i := range p.Externals {
		e := &p.Externals[i]
		for ; next <= e.Start; next++ {
			b.WriteString(p.pragmasBefore(next, isKept))
		}
		next = max(e.End, e.Body.End)
		b.WriteString(p.original(e))
		if f := copies[e.External]; f != nil {
			b.WriteString(f.helper())
		}
		if fn := p.prototyped(e); fn != nil {
			b.WriteString(p.head(e.Decl, helperName(fn.Name), helperParams(fn), true) + ";\n")
		}
		if f := entries[e.External]; f != nil {
			b.WriteString(f.entry())
		}
	}
	b.WriteString(p.knowShared())
	settings := fmt.Sprintf("#define OCLRUN_FINDS %d\n#define OCLRUN_KNOWN %d\n#define OCLRUN_SIMULATED %d\n", bit(p.finds), max(p.known, 1), bit(p.Simulated))
	return settings + checks + b.String()
}

// original returns a declaration as it stands. Of a kernel only the prototype is left.
func (p *program) original(e *types.External) string {
	name := p.File.FunctionName(e.External)
	isKernel := name >= 0 && p.kernels[p.File.Text(name)]
	switch {
	case e.Body.Empty():
		return p.splice(e.Span) + ";\n"
	case isKernel && e.Decl != nil:
		return p.splice(e.Span) + ";\n"
	case isKernel:
		return ""
	}
	return p.splice(syntax.Span{Start: e.Start, End: e.Body.End}) + "\n"
}

// kernelNames returns the functions that any declaration calls a kernel.
func kernelNames(unit *types.Unit) map[string]bool {
	names := map[string]bool{}
	for _, e := range unit.Externals {
		if at := unit.File.FunctionName(e.External); e.Kernel && at >= 0 {
			names[unit.File.Text(at)] = true
		}
	}
	return names
}

// prototyped returns the function that e only declares, if that has a checked copy.
func (p *program) prototyped(e *types.External) *types.Func {
	if !e.Body.Empty() || e.Typedef || len(e.Declared) != 1 || e.Declared[0].Type.Func == nil {
		return nil
	}
	d := e.Declared[0]
	o := p.ObjectAt(d.At)
	if o == nil || !slices.ContainsFunc(o.Overloads, func(fn *types.Func) bool { return p.reached[fn] }) {
		return nil
	}
	return &types.Func{Name: d.Name, Type: d.Type}
}

// knowShared defines the function that enters the arrays of the program's scope in a work-item's table.
func (p *program) knowShared() string {
	var b strings.Builder
	for _, e := range p.Externals {
		for _, d := range e.Declared {
			o := p.ObjectAt(d.At)
			if p.finds && d.Name != "" && o != nil && o.Kind == types.Variable && o.Mentioned && isMemory(o.Type) && !e.Decl.Specs.Has("extern") {
				b.WriteString(p.know(p.boundsOfVariable(o)))
			}
		}
	}
	return "OCLRUN_FUNCTION void oclrun_know_shared(__private oclrun_context *oclrun_c) {" + b.String() + "}\n"
}

// know returns the statement that enters an array in the work-item's table.
func (p *program) know(bounds string) string {
	p.known++
	return fmt.Sprintf(" OCLRUN_KNOW(%d, %s);", p.known-1, bounds)
}

// isMemory reports whether a variable of a type has an address.
func isMemory(t *types.Type) bool {
	return t.Kind != sig.Sampler && t.Kind != sig.Image && t.Kind != sig.Pipe && t.IsKnown()
}

// array returns the number by which checks.cl knows a variable, or what a kernel's parameter is given.
func (p *program) array(o *types.Object, param int, space types.Space) int {
	index, ok := p.arrayOf[o]
	if !ok || p.arrays[index].Param != param {
		index = len(p.arrays)
		p.arrays, p.arrayOf[o] = append(p.arrays, Array{Name: o.Name, Param: param}), index
	}
	return index<<classBits | map[types.Space]int{types.Local: localClass, types.Global: globalClass}[space]
}

// boundsOfVariable returns the expression for a variable's own bounds.
func (p *program) boundsOfVariable(o *types.Object) string {
	unit := o.Name
	for t := o.Type; t.Kind == sig.Array; t = t.Elem {
		unit += "[0]"
	}
	return fmt.Sprintf("oclrun_array(%s, sizeof(%s), sizeof(%s), %d)", address(o.Type.Space, "&"+o.Name), o.Name, unit, p.array(o, -1, o.Type.Space))
}

// address returns the expression for a pointer as a number. No two address spaces share one.
func address(space types.Space, pointer string) string {
	macro := map[types.Space]string{types.Global: "GLOBAL", types.Local: "LOCAL", types.Constant: "CONSTANT"}[space]
	return "OCLRUN_" + cmp.Or(macro, "PRIVATE") + "((" + pointer + "))"
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
