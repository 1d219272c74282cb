// Package symbolic runs a kernel's IR with expressions in the place of numbers, and records its accesses.
//
// Calls are followed. Both sides of a condition run, and their variables are merged afterwards. A loop's body
// runs once for any round, with each counted variable as an expression of the round's number; after the loop
// such a variable is known if the rounds can be counted. Whatever comes from data is an opaque value, and a
// pointer that can't be followed makes its array lost.
package symbolic

import (
	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/ir"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// Past these limits, and those of package access, a kernel has no record.
const (
	maxSteps     = 1 << 18 // instructions run for one kernel
	maxUnitSteps = 1 << 25 // and for all of a source's
)

// A Recorder records the kernels of one program. It is not safe for concurrent use.
type Recorder struct {
	program *ir.Program
	funcs   map[*ir.Func]*function
	steps   int
}

// NewRecorder returns the recorder of a program.
func NewRecorder(p *ir.Program) *Recorder {
	return &Recorder{program: p, funcs: make(map[*ir.Func]*function)}
}

// tooHard is what a run panics with when it gives up.
type tooHard struct{}

// A run is the recording of one kernel.
type run struct {
	*Recorder
	*memory
	unit  *types.Unit
	limit int // on steps

	state
	frame *frame
	loops int  // how many lie around the code that runs
	trial bool // a loop's body is only tried, to see what it does to its variables, so nothing is recorded

	arrays   []access.Array
	declared map[*types.Object]int32      // indexes arrays
	born     map[int32]*scope             // for a declared array, where its life begins
	hidden   map[access.Ref]*[]access.Ref // for an opaque value that stands for a loop's variable, its sources
	unseen   bool                         // some code wasn't followed

	meetings      []*scope // of the barriers, and of other calls that a whole group must make
	hidesMeetings bool     // a function that wasn't followed may have more

	strided []stridedLoop
	// withGrid gathers what has been combined with the grid's size. Loops of one depth share their counter's
	// node, so lookalikes has the counters of the other loops that may have made a strided one's index.
	withGrid, lookalikes access.Deps
}

// Kernel returns the record of a kernel, or nil if that is too hard. The kernel's sig.Usage must be Known,
// which rules out recursion and whatever else might hide an effect.
func (r *Recorder) Kernel(kernel *types.Func) (record *access.Kernel) {
	defer func() {
		switch p := recover(); p {
		case nil, tooHard{}:
		default:
			panic(p)
		}
	}()
	x := &run{Recorder: r, memory: takeMemory(), unit: r.program.Unit, limit: min(r.steps+maxSteps, maxUnitSteps)}
	defer x.release()
	x.scope, x.declared = x.newScope(scope{}), make(map[*types.Object]int32)
	x.hidden = make(map[access.Ref]*[]access.Ref)
	fn := x.function(kernel)
	if fn == nil || fn.HasGoto {
		return nil
	}
	x.arrays = make([]access.Array, 1, 2+len(fn.Params)/2)
	x.arrays[access.Elsewhere] = access.Array{Kind: access.Anywhere, Elem: 1, Global: true}
	args := x.newVars(len(fn.Params))
	for i, param := range fn.Params {
		args[i] = x.argument(i, param.Object, kernel.Def.End)
	}
	x.enter(fn, args)
	return x.finish()
}

// argument returns the value of the kernel's ith parameter, whose types are complete at a token.
func (x *run) argument(i int, param *types.Object, at int) value {
	array := access.Array{Kind: access.Argument, Name: param.Name, Param: i, Elem: 1}
	switch t := param.Type; t.Kind {
	case sig.Pointer:
		if size, err := types.SizeOf(t.Elem, at); err == nil && size > 0 {
			array.Elem = int64(size)
		}
		array.Global, array.Align = t.Elem.Space != types.Local, 1
		return value{kind: pointer, array: x.addArray(array), node: x.constant(access.Ulong, 0)}
	case sig.Image:
		array.Kind, array.Global = access.Image, true
		return value{kind: image, array: x.addArray(array)}
	case sig.Sampler:
		return value{kind: clampingSampler} // every sampler that a launch can pass is one
	}
	return x.part(value{kind: argument, array: int32(i)}, 0, param.Type)
}

func (x *run) addArray(a access.Array) int32 {
	x.arrays = append(x.arrays, a)
	return int32(len(x.arrays) - 1)
}

// spend counts work, and gives up after too much.
func (x *run) spend(steps int) {
	x.steps += steps
	if x.steps > x.limit {
		panic(tooHard{})
	}
}

// sizeOf returns the bytes of a t where some code uses it, or 0 if that isn't certain.
func sizeOf(t *types.Type, n syntax.Node) int64 {
	if t.Kind == sig.Void {
		return 1 // for arithmetic, as compilers have it
	}
	if t.Kind == sig.Vector && t.Len&(t.Len-1) == 0 && t.Err == nil && !t.Inferred { // which spares a layout
		return int64(t.Len) * sizeOf(t.Elem, n)
	}
	size, err := types.SizeOf(t, n.Tokens().End)
	if err != nil || t.Inferred {
		return 0
	}
	return int64(size)
}

// integerType returns t as a type of package access, or 0 if it is no integer of a certain size.
func integerType(t *types.Type) access.Type {
	if !t.IsInteger() || t.Inferred {
		return 0
	}
	if t.Signed {
		return access.Type(-8 * t.Size)
	}
	return access.Type(8 * t.Size)
}
