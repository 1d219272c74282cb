package cluster

import (
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/plan"
)

// An argument is one of the whole launch's, seen as rows.
type argument struct {
	*plan.Argument
	elements layout.View // of an array
	// rows includes the halos. A slice has a row for each element, unless Along folds it.
	rows int
}

// placeholder returns the placeholder that a is, or 0.
func (a *argument) placeholder() plan.Placeholder {
	p, _ := a.Given.(plan.Placeholder)
	return p
}

func (d *division) takeArguments() error {
	for i := range d.whole.Args {
		a := argument{Argument: &d.whole.Args[i]}
		if a.IsArray() {
			elements, err := a.Elements()
			if err != nil {
				return d.whole.Refuse(a.Argument, "%w", err)
			}
			a.elements, a.rows = elements, a.Count
		}
		if a.IsMatrix {
			a.rows = a.Rows
		}
		if err := d.checkArgument(&a); err != nil {
			return err
		}
		d.args = append(d.args, a)
	}
	return nil
}

// checkArgument refuses an argument that a launch over several devices can't take.
func (d *division) checkArgument(a *argument) error {
	refuse := func(format string, args ...any) error { return d.whole.Refuse(a.Argument, format, args...) }
	mayBeWritten := a.IsArray() && !a.Param.Use.ReadOnly && !a.Param.Const
	switch {
	case a.Image != nil:
		return refuse("a launch over several devices takes no images; pass a slice or a matrix")
	case a.IsSplit() && !a.IsArray():
		return refuse("only a slice or a matrix can be split")
	case a.Stores && !a.IsSplit():
		return refuse("every device would write its own copy, and those can't be merged; wrap it in cluster.Split, or in ocl.In if the kernel only reads it")
	case a.Stores && a.Halo != 0:
		return refuse("neighbouring parts would both write the halo; only read-only inputs can have one")
	case a.Halo < 0 || a.Halo > a.rows/2:
		return refuse("it has %d rows, so it can't have a halo of %d at each end", a.rows, a.Halo)
	case mayBeWritten && !a.IsSplit():
		return refuse("the kernel may write to it, and every device would have its own copy; wrap it in cluster.Split, or declare it const")
	case a.IsMatrix && a.rows > 0 && a.Count%a.rows != 0:
		return refuse("a row is no whole number of the kernel's elements")
	}
	return nil
}
