package cluster

import (
	"errors"
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/binding"
	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

// request is a call's arguments, sorted by what they are for.
type request struct {
	source  string
	options []ocl.BuildOption
	args    []any
	along   int // -1 if not given
}

func newRequest(source string, args []any) (*request, error) {
	r := &request{source: source, along: -1}
	for _, v := range args {
		switch v := v.(type) {
		case ocl.BuildOption:
			r.options = append(r.options, v)
		case along:
			if r.along = int(v); v < 0 || v > 2 {
				return nil, fmt.Errorf("ocl: cluster: Along takes 0, 1 or 2, not %d", v)
			}
		default:
			r.args = append(r.args, v)
		}
	}
	if set := option.Merge(r.options); set.HasDevice || len(set.Libraries) > 0 {
		return nil, errors.New("ocl: cluster: ocl.On and ocl.Link are for one device, so a group can't take them")
	}
	return r, nil
}

// A plan is how a launch is cut. Each device makes its own, since compilers may see different signatures.
type plan struct {
	binding.Inspection
	sig  sigparse.Kernel
	rows int
	dim  int // of the global size, that is cut
	per  int // work-items in that dimension for each row
	// grain is what the rows of a part must be a multiple of.
	grain int
}

func (p *plan) errorf(format string, args ...any) error {
	return fmt.Errorf("ocl: %s: %s", p.sig.Name, fmt.Sprintf(format, args...))
}

func (p *plan) has(placeholder binding.Placeholder) bool {
	return slices.ContainsFunc(p.Args, func(b binding.Bound) bool {
		given, ok := b.Value.(binding.Placeholder)
		return ok && given == placeholder
	})
}

func newPlan(k *ocl.Kernel, r *request) (*plan, error) {
	p := &plan{Inspection: binding.Inspection{Splits: true}, sig: k.Signature(), grain: 1}
	if err := k.Run(append(slices.Clone(r.args), &p.Inspection)...); err != nil {
		return nil, err
	}
	if r.along >= 0 && r.along < len(p.Global) {
		p.foldSlices(p.Global[r.along])
	}
	if err := p.countRows(); err != nil || p.rows == 0 {
		return p, err
	}
	if err := p.cutGrid(r.along); err != nil {
		return nil, err
	}
	if p.has(binding.Start) || p.has(binding.Length) {
		largest := &binding.Inspection{Splits: true, Largest: p.Global[p.dim]}
		if err := k.Run(append(slices.Clone(r.args), largest)...); err != nil {
			return nil, err
		}
	}
	return p, p.checkIndexing()
}

// foldSlices sees flat slices as matrices of the given number of rows.
func (p *plan) foldSlices(rows int) {
	for i := range p.Args {
		if b := &p.Args[i]; b.Split && !b.Matrix && rows > 0 && b.Count > 0 && b.Count%(rows+2*b.Halo) == 0 {
			b.Rows = rows + 2*b.Halo
		}
	}
}

func (p *plan) countRows() error {
	first := -1
	for i, b := range p.Args {
		switch rows := b.Rows - 2*b.Halo; {
		case !b.Split:
		case first < 0:
			first, p.rows = i, rows
		case rows != p.rows:
			return p.errorf("split arguments must have the same number of rows, halos aside, but %s has %d and %s has %d", p.sig.Params[first].Name, p.rows, p.sig.Params[i].Name, rows)
		}
	}
	if first < 0 {
		return p.errorf("nothing is split; wrap the arrays that work-items share out in cluster.Split")
	}
	return nil
}

// cutGrid finds the dimension of the global size that runs along the rows.
func (p *plan) cutGrid(along int) error {
	if p.Offset {
		return p.errorf("a split launch takes no ocl.GlobalOffset; pass a sub-slice, and add to cluster.Start()")
	}
	if u := p.sig.Usage; p.Global == nil && !u.Dims[1] && !u.Dims[2] {
		for i, b := range p.Args {
			if b.Split && b.Halo == 0 && p.sig.Params[i].Use.ByID {
				p.Global = []int{b.Count}
			}
		}
	}
	if p.Global == nil {
		return p.errorf("cannot infer the global size; pass the whole launch's ocl.GlobalSize")
	}
	if p.dim = along; along < 0 && len(p.Global) == 1 {
		p.dim = 0
	} else if along < 0 {
		if p.dim = slices.Index(p.Global, p.rows); p.dim < 0 || slices.Contains(p.Global[p.dim+1:], p.rows) {
			return p.errorf("cannot tell which dimension of the global size %v counts the %d rows; pass cluster.Along(dimension)", p.Global, p.rows)
		}
	}
	if p.dim >= len(p.Global) || p.Global[p.dim]%p.rows != 0 || slices.Contains(p.Global, 0) {
		return p.errorf("dimension %d of the global size %v is no multiple of the %d rows", p.dim, p.Global, p.rows)
	}
	p.per = p.Global[p.dim] / p.rows
	if u := p.sig.Usage; (u.Group || !u.Known) && p.Local == nil && p.sig.WorkGroupSize[0] == 0 {
		return p.errorf("the kernel may work with its group; pass ocl.LocalSize(n), or ocl.LocalSize() if any will do")
	}
	group := p.sig.WorkGroupSize[p.dim]
	if p.dim < len(p.Local) {
		group = p.Local[p.dim]
	}
	if group > 0 {
		if p.Global[p.dim]%group != 0 {
			return p.errorf("the local size %d doesn't divide the global size %d", group, p.Global[p.dim])
		}
		p.grain = group / gcd(group, p.per)
	}
	return nil
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
