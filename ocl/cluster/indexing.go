package cluster

import (
	"reflect"
	"slices"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/plan"
)

const startRemedy = "every part's ids start at 0, so give the kernel an integer parameter for cluster.Start(), and add that wherever it needs the id in the whole"

// checkIndexing refuses a kernel whose results would depend on where the cuts are.
func (d *division) checkIndexing() error {
	usage := &d.whole.Sig.Usage
	knowsStart := slices.ContainsFunc(d.args, func(a argument) bool { return a.placeholder() == plan.Start })
	switch {
	case !usage.Known && !knowsStart:
		return d.whole.Errorf("the kernel can't be analysed (%s); %s", usage.Why, startRemedy)
	case usage.Extent[d.dim]:
		return d.whole.Errorf("the kernel asks for the global size or the number of groups in dimension %d, which would be that of a part; pass it as a number", d.dim)
	case usage.IDValue[d.dim] && !knowsStart:
		return d.whole.Errorf("the kernel uses its id for more than indexing split arguments; %s", startRemedy)
	}
	for i := range d.args {
		var err error
		switch a := &d.args[i]; {
		case !a.IsArray() || a.Param.Use.Unused || a.rows == 0:
		case a.IsSplit():
			err = d.checkSplitIndexing(a)
		default:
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
	if d.evaluate(use.Strides[d.dim]) != 0 || mayDependOnID && !knowsStart {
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
	case step == 0 && !a.Vouched:
		return d.whole.Errorf("%s is split, but isn't provably indexed as [id] or [id * rowLength + column], so a work-item may reach outside its part; "+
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
