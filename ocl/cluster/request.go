package cluster

import (
	"errors"
	"fmt"

	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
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
			if v < 0 || v > 2 {
				return nil, fmt.Errorf("ocl: cluster: Along takes 0, 1 or 2, not %d", v)
			}
			r.along = int(v)
		default:
			r.args = append(r.args, v)
		}
	}
	if set := option.Merge(r.options); set.HasDevice || len(set.Libraries) > 0 {
		return nil, errors.New("ocl: cluster: ocl.On and ocl.Link are for one device, so a group can't take them")
	}
	return r, nil
}

// face only takes wrappers off, so it needs no errors.
var face = plan.NewFace[ocl.Arg, ocl.LaunchOption, buffers.Sampler, ocl.BuildOption](nil, nil)

// rowsAsGiven returns the rows of the first split argument, for a job that no device could divide.
func (r *request) rowsAsGiven() int {
	for _, v := range r.args {
		if rows, ok := plan.SplitRows(v, face); ok {
			return rows
		}
	}
	return 0
}
