package cluster

import (
	"slices"

	"github.com/oclrun/oclrun/internal/exec"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/ocl"
)

// A division is how a launch can be cut into parts. Each device makes its own,
// since compilers may see different signatures.
type division struct {
	whole *plan.Plan
	args  []argument
	// global is the whole launch's size, and dim the dimension that is cut.
	global []int
	dim    int
	rows   int
	per    int // work-items in that dimension for each row
	// grain is what the rows of a part must be a multiple of.
	grain int
}

func newDivision(k *ocl.Kernel, r *request) (*division, error) {
	whole, err := (*exec.Handle)(k).BindWhole(r.args)
	if err != nil {
		return nil, err
	}
	d := &division{whole: whole, grain: 1}
	if err := d.takeArguments(); err != nil {
		return nil, err
	}
	if given := whole.Given(plan.GlobalSize); r.along >= 0 && r.along < len(given) {
		d.foldSlices(given[r.along])
	}
	if err := d.countRows(); err != nil || d.rows == 0 {
		return d, err
	}
	if err := d.cutGrid(r.along); err != nil {
		return nil, err
	}
	if err := whole.CheckPlaceholders(d.global[d.dim]); err != nil {
		return nil, err
	}
	return d, d.checkIndexing()
}

// foldSlices sees flat slices as matrices of the given number of rows.
func (d *division) foldSlices(rows int) {
	for i := range d.args {
		a := &d.args[i]
		if !a.IsSplit() || a.IsMatrix || a.Count == 0 || rows == 0 {
			continue
		}
		if withHalo := rows + 2*a.Halo; a.Count%withHalo == 0 {
			a.rows = withHalo
		}
	}
}

func (d *division) countRows() error {
	var first *argument
	for i := range d.args {
		a := &d.args[i]
		rows := a.rows - 2*a.Halo
		switch {
		case !a.IsSplit():
		case first == nil:
			first, d.rows = a, rows
		case rows != d.rows:
			return d.whole.Errorf("split arguments must have the same number of rows, halos aside, but %s has %d and %s has %d", first.Param.Name, d.rows, a.Param.Name, rows)
		}
	}
	if first == nil {
		return d.whole.Errorf("nothing is split; wrap the arrays that work-items share out in cluster.Split")
	}
	return nil
}

// cutGrid finds the dimension of the global size that runs along the rows, and where it may be cut.
func (d *division) cutGrid(along int) error {
	if d.whole.Given(plan.GlobalOffset) != nil {
		return d.whole.Errorf("a split launch takes no ocl.GlobalOffset; pass a sub-slice, and add to cluster.Start()")
	}
	d.global = d.whole.WholeSize()
	if d.global == nil {
		return d.whole.Errorf("cannot infer the global size; pass the whole launch's ocl.GlobalSize")
	}
	d.dim = d.rowDimension(along)
	if d.dim < 0 {
		return d.whole.Errorf("cannot tell which dimension of the global size %v counts the %d rows; pass cluster.Along(dimension)", d.global, d.rows)
	}
	if d.dim >= len(d.global) || d.global[d.dim]%d.rows != 0 || slices.Contains(d.global, 0) {
		return d.whole.Errorf("dimension %d of the global size %v is no multiple of the %d rows", d.dim, d.global, d.rows)
	}
	d.per = d.global[d.dim] / d.rows
	group, err := d.whole.GroupSize(d.dim)
	if err != nil {
		return err
	}
	d.grain = group / gcd(group, d.per)
	return nil
}

// rowDimension returns the dimension that counts the rows, or -1 if neither Along nor the sizes tell.
func (d *division) rowDimension(along int) int {
	if along >= 0 {
		return along
	}
	if len(d.global) == 1 {
		return 0
	}
	dim := slices.Index(d.global, d.rows)
	if slices.Contains(d.global[dim+1:], d.rows) {
		return -1
	}
	return dim
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
