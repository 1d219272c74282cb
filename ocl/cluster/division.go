package cluster

import (
	"slices"

	"github.com/oclrun/oclrun/internal/bounds"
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
	cut   *bounds.Cut
	proof bounds.CutProof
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
	d.global = whole.WholeSize()
	folded := *d
	folded.args = slices.Clone(d.args)
	err = d.divide(r.along)
	if err != nil && r.along < 0 && folded.provesFolding() {
		return &folded, nil
	}
	return d, err
}

// divide finds the rows and where they may be cut, and checks the kernel against that.
func (d *division) divide(along int) error {
	if along >= 0 && along < len(d.global) {
		d.foldSlices(d.global[along])
	}
	if err := d.countRows(); err != nil || d.rows == 0 {
		return err
	}
	if err := d.cutGrid(along); err != nil {
		return err
	}
	if err := d.whole.CheckPlaceholders(d.global[d.dim]); err != nil {
		return err
	}
	d.cut = d.describeCut()
	d.proof = d.whole.ProveCut(d.cut)
	if err := d.checkIndexing(); err != nil {
		return err
	}
	return d.whole.CheckParts(d.cut, d.proof, d.mostRows()/d.grain)
}

// provesFolding cuts flat slices by the last dimension, as Along would, and reports whether that is provably right.
func (d *division) provesFolding() bool {
	if d.global == nil || d.divide(len(d.global)-1) != nil || d.rows == 0 {
		return false
	}
	return !slices.ContainsFunc(d.args, func(a argument) bool {
		return a.IsSplit() && (a.IsMatrix || a.Halo != 0 || !d.keepsToItsRows(&a))
	})
}

// describeCut returns the division as the analysis has it. A band is a grain of rows.
func (d *division) describeCut() *bounds.Cut {
	cut := &bounds.Cut{Dim: d.dim, Band: d.per * d.grain, Shares: make([]bounds.Share, len(d.args))}
	whole := &d.whole.Whole
	cut.Whole = bounds.Launch{Dims: whole.Dims, Global: whole.Global, Local: whole.Local}
	for i := range d.args {
		switch a := &d.args[i]; {
		case a.placeholder() == plan.Start:
			cut.Shares[i].Kind = bounds.PartStart
		case a.placeholder() == plan.Length:
			cut.Shares[i].Kind = bounds.PartLen
		case a.IsSplit():
			row := int64(a.rowBytes())
			cut.Shares[i] = bounds.Share{Kind: bounds.OwnRows, Row: row, Band: row * int64(d.grain), Halos: row * int64(2*a.Halo)}
		}
	}
	return cut
}

// mostRows returns the rows of the largest part, on any device.
func (d *division) mostRows() int {
	perRow := 0
	for i := range d.args {
		if a := &d.args[i]; a.IsSplit() {
			perRow += max(a.rowBytes(), 1)
		}
	}
	return max(largestPart/perRow, d.grain)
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
	if d.global == nil {
		return d.whole.Errorf("cannot infer the global size; pass the whole launch's ocl.GlobalSize")
	}
	d.dim = d.rowDimension(along)
	if d.dim < 0 {
		return d.whole.Errorf("cannot tell which dimension of the global size %v counts the %d rows; pass cluster.Along(dimension)", d.global, d.rows)
	}
	if d.dim >= len(d.global) || d.global[d.dim]%d.rows != 0 || slices.Contains(d.global, 0) {
		return d.whole.Errorf("dimension %d of the global size %v is no multiple of the %d rows; pass an ocl.GlobalSize that is, or cluster.Along(dimension) to cut flat slices by rows", d.dim, d.global, d.rows)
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
