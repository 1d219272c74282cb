package use

import (
	"github.com/oclrun/oclrun/internal/clc/ir"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

// A value is what is known of an instruction's result. The zero value is some number that owes nothing to an id.
type value struct {
	param  *facts // the kernel parameter that it points into, or that a place lies in
	exact  bool   // it is that parameter itself, with its own element type
	idBits uint8  // if not 0, it is get_global_id(0), or a place in p[id], and has passed through no fewer bits
	whole  bool   // it is a place that is all of p[id]
	small  small
	dims   dims // the ids that it depends on
	linear
}

// A small is a constant that could name a dimension.
type small uint8

const (
	notSmall small = iota
	zero
	one
	two
)

// A taint is the ids that any value of a variable depends on, or that decide a loop's exits. It only grows,
// from pass to pass.
type taint struct {
	dims  dims
	seen  int // the last pass that used dims
	pass  int // the last pass that began its life
	level int // how many branches were open then
}

// A varState is what a walk knows of a variable that isn't in memory.
type varState struct {
	taint
	value   value // of a variable that is set only once, after that
	defined bool
}

// funcState holds a walk's facts about one function. Without recursion, one set serves all its calls.
type funcState struct {
	values []value // by instruction
	vars   []varState
	loops  map[*ir.Instr]*taint

	active bool   // it is being walked
	pass   int    // that calls belongs to
	calls  []call // the ways in which it has been walked
}

// A frame is one call of a function.
type frame struct {
	*funcState
	fn        *ir.Func
	level     int  // how many branches were open at the call
	unordered bool // C may run the call before or after its neighbours
	result    value
	returned  bool
}

// A walker is the analysis of one kernel or one library function. It gives up by panicking with a *syntax.Error.
type walker struct {
	*Analyser
	limit     int // on steps
	firstPass int
	depth     int
	frame     *frame

	branches []dims // for each conditional construct around the code being walked, what decides it
	left     bool   // a return or goto may have been taken

	asked       dims
	extent      dims
	group, grid bool
	leaked      dims // ids used as values; from then on, anything in memory may depend on them
	loaded      bool // this pass has used leaked
	changed     bool // something that this pass has used has grown since
}

func (w *walker) fail(at int, what string) { panic(&syntax.Error{At: at, Msg: what}) }

// certain reports whether every work-item reaches the code being walked.
func (w *walker) certain() bool { return len(w.branches) == 0 && !w.left }

// control returns the ids that decide whether this code runs, given that the code at level does.
func (w *walker) control(level int) (d dims) {
	w.steps += max(len(w.branches)-level, 0) / 16
	for i := level; i < len(w.branches); i++ {
		d |= w.branches[i]
	}
	return d
}

func (w *walker) branch(on dims) { w.branches = append(w.branches, on) }
func (w *walker) merge()         { w.branches = w.branches[:len(w.branches)-1] }

func (w *walker) leak(d dims) {
	if d&^w.leaked != 0 {
		w.leaked |= d
		w.changed = w.changed || w.loaded
	}
}

// memory returns the ids that something read from memory may depend on.
func (w *walker) memory() dims {
	w.loaded = true
	return w.leaked
}

// begin starts a variable's or a loop's life. What an earlier kernel's analysis left is dropped.
func (w *walker) begin(t *taint) {
	if t.pass < w.firstPass {
		t.dims = 0
	}
	t.pass, t.level = w.pass, len(w.branches)
}

func (w *walker) addTaint(t *taint, d dims) {
	if d&^t.dims != 0 {
		t.dims |= d
		w.changed = w.changed || t.seen == w.pass
	}
}

func (w *walker) tainted(t *taint) dims {
	t.seen = w.pass
	return t.dims
}

// number returns what v depends on, where it is used as plain data. A pointer that is used so is lost.
func (w *walker) number(v value) dims {
	if v.param != nil {
		v.param.escaped = true
		w.leak(v.dims)
	}
	return v.dims
}

// test returns what v depends on, where it is compared. That does no harm to a pointer.
func (w *walker) test(v value) dims {
	if v.param != nil {
		v.param.other = true
	}
	w.leak(v.dims)
	return v.dims
}
