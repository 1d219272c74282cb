package cluster

import (
	"reflect"
	"slices"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/plan"
)

const startRemedy = "every part's ids start at 0, so give the kernel an integer parameter for cluster.Start(), and add that wherever it needs the id in the whole"

// knowsStart reports whether the kernel is given Start, and so is trusted to add it where it must.
func (d *division) knowsStart() bool {
	return slices.ContainsFunc(d.args, func(a argument) bool { return a.placeholder() == plan.Start })
}

// isSteady reports whether it is proved that a work-item does the same in any part as in the whole launch.
func (d *division) isSteady() bool {
	return d.proof.Steady && !slices.ContainsFunc(d.args, func(a argument) bool { return a.IsArray() && !d.proof.Args[a.Index].Steady })
}

// keepsToItsRows reports whether it is proved that a split array's rows are used by their own work-items alone.
func (d *division) keepsToItsRows(a *argument) bool {
	proof := d.proof.Args[a.Index]
	return proof.Inside && (proof.Steady || d.knowsStart())
}

// checkIndexing refuses a kernel whose results would depend on where the cuts are. What the proof
// leaves open is decided by the signature, which knows the form of an index but not its range.
func (d *division) checkIndexing() error {
	usage, knowsStart := &d.whole.Sig.Usage, d.knowsStart()
	switch {
	case !usage.Known && !knowsStart:
		return d.whole.Errorf("the kernel can't be analysed (%s); %s", usage.Why, startRemedy)
	case usage.Extent[d.dim]:
		return d.whole.Errorf("the kernel asks for the global size or the number of groups in dimension %d, which would be that of a part; pass it as a number", d.dim)
	case usage.IDValue[d.dim] && !d.isSteady() && !knowsStart:
		return d.whole.Errorf("the kernel uses its id for more than indexing split arguments; %s", startRemedy)
	}
	for i := range d.args {
		var err error
		switch a := &d.args[i]; {
		case !a.IsArray() || a.Param.Use.Unused || a.rows == 0:
		case a.IsSplit() && !d.keepsToItsRows(a):
			err = d.checkSplitIndexing(a)
		case !a.IsSplit() && !d.proof.Args[i].Steady:
			err = d.checkSharedIndexing(a, knowsStart)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkSharedIndexing refuses an array that every part gets whole, but that is indexed by a part's own ids.
func (d *division) checkSharedIndexing(a *argument, knowsStart bool) error {
	use := &a.Param.Use
	mayDependOnID := d.whole.Sig.Usage.Known && !use.NoID[d.dim]
	if d.evaluate(use.Strides[d.dim]) != 0 || d.proof.Args[a.Index].Restarts || mayDependOnID && !knowsStart {
		return d.whole.Errorf("the kernel indexes %s, which isn't split, by its id; wrap it in cluster.Split, or else: %s", a.Param.Name, startRemedy)
	}
	return nil
}

// checkSplitIndexing refuses a split array in which a work-item may leave its part.
func (d *division) checkSplitIndexing(a *argument) error {
	name, use := a.Param.Name, &a.Param.Use
	step := d.evaluate(use.Strides[d.dim]) * d.per // from one row's work-items to the next's
	rowLength := a.Count / a.rows
	switch {
	case step != 0 && step != rowLength:
		return d.whole.Errorf("%s has %d elements a row, but the kernel moves on by %d for each row of the global size %v; cut another dimension, or transpose it", name, rowLength, step, d.global)
	case use.NoID[d.dim]:
		return d.whole.Errorf("%s is split, but its subscripts don't depend on the id, so a work-item may reach outside its part; pass it whole", name)
	case d.proof.Args[a.Index].Inside && step == 0 && !a.Vouched:
		return d.whole.Errorf("%s is split, and where in its rows a work-item goes may depend on the id; %s", name, startRemedy)
	case step == 0 && !a.Vouched:
		return d.whole.Errorf("%s is split, but isn't provably indexed within each work-item's own rows, so one may reach outside its part; "+
			"use cluster.Halo(v, n) for neighbours, or cluster.Halo(v, 0) if it does keep to its own rows", name)
	}
	return nil
}

// evaluate returns a stride's value in this launch, or 0 if that isn't known.
func (d *division) evaluate(s sig.Stride) int {
	switch {
	case s.Global > 0 && int(s.Global) <= len(d.global):
		return int(s.Times) * d.global[s.Global-1]
	case s.Param > 0:
		return int(s.Times) * d.args[s.Param-1].integer()
	}
	return int(s.Times)
}

// integer returns a's value if that is an integer and the same for every part, and otherwise 0.
func (a *argument) integer() int {
	switch v := reflect.ValueOf(a.Given); {
	case a.placeholder() != 0:
		return 0
	case v.CanInt():
		return int(v.Int())
	case v.CanUint():
		return int(v.Uint())
	}
	return 0
}
