package linalg

import (
	"errors"
	"unsafe"

	"github.com/oclrun/oclrun/internal/kit"
	"github.com/oclrun/oclrun/internal/rt"
)

// A job is a sequence of launches, with the memory that they borrow. After its first error its methods do nothing, so
// an algorithm reads as its formulas do, and looks at err once.
type job[T float] struct {
	*engine[T]
	err   error
	loans []interface{ GiveBack() }
	// findings is where kernels note what they find wrong, or nil until one is asked to.
	findings rt.Resident
}

// run does a job. If that has borrowed memory, it waits for it.
func (e *engine[T]) run(work func(*job[T])) error {
	j := &job[T]{engine: e}
	work(j)
	for _, l := range j.loans {
		l.GiveBack()
	}
	return j.err
}

// runOn is run with a device's engine.
func runOn[T float](d *rt.Device, work func(*job[T])) error {
	e, err := enter[T](d)
	if err != nil {
		return err
	}
	defer e.leave()
	return e.run(work)
}

// borrow returns n elements with any content, which are the job's until it ends.
func borrow[E any, T float](j *job[T], n int) rt.Resident {
	d := j.dev.Device()
	if j.err == nil {
		j.err = d.Memory.Fits(n, int(unsafe.Sizeof(*new(E))))
	}
	if j.err != nil {
		return nil
	}
	loan, err := kit.Borrow[E](d, n)
	if j.err = err; err == nil {
		j.loans = append(j.loans, loan)
	}
	return loan
}

// matrix borrows a matrix.
func (j *job[T]) matrix(rows, cols int) view[T] {
	return viewOf[T](borrow[T](j, rows*cols), shape{rows: rows, cols: cols, stride: cols})
}

// borrowWith borrows a copy of data.
func borrowWith[E any, T float](j *job[T], data []E) rt.Resident {
	buffer := borrow[E](j, len(data))
	j.send(sliceOn(buffer, data))
	return buffer
}

// The places in a job's findings, as in kernels/elements.cl, and their errors.
var (
	errNotFinite = errors.New("a NaN or an infinity came up")
	errLostPivot = errors.New("a pivot is lost in the rounding errors")
	findable     = [...]error{errNotFinite, errLostPivot}
)

func (j *job[T]) findingsArg() rt.Resident {
	if j.findings == nil {
		j.findings = borrowWith(j, make([]int32, len(findable)))
	}
	return j.findings
}

// demandFinite has inspect fail if v's part holds a NaN or an infinity.
func (j *job[T]) demandFinite(v view[T]) { j.visit("find_not_finite", v, j.findingsArg()) }

// demandPivots has inspect fail if a pivot of l·u is no more than a share of the terms that were subtracted to get it.
func (j *job[T]) demandPivots(l triangle[T], u view[T], share float64) {
	n := min(u.rows, u.cols)
	j.stepEach("find_lost_pivot", n, l.args(), u.args(), []any{n, l.unit, T(share), j.findingsArg()})
}

// inspect waits for what was demanded, and ends the job with the first finding.
func (j *job[T]) inspect() {
	found := make([]int32, len(findable))
	j.fetch(sliceOn(j.findingsArg(), found))
	for i, err := range findable {
		if j.err == nil && found[i] != 0 {
			j.err = err
		}
	}
}
