package instrument

import "github.com/oclrun/oclrun/internal/clc/cpp"

// An array's number in checks.cl is its index, and below that its class.
const (
	classBits   = 2
	localClass  = 1
	globalClass = 2
)

// The first arrays of every Program.
const (
	unknownArray = iota // where a pointer's array isn't known, and nothing is checked
	noArray             // of a null pointer
)

// An Array is a variable of the source's, or what a kernel's parameter is given.
type Array struct {
	Name string
	// Param is the parameter's index, or -1.
	Param int
	// Null says that it stands for a null pointer constant.
	Null bool
}

// A Site is a place that is checked.
type Site struct {
	cpp.Position
	Write bool
	// Image says that an index is a coordinate, along Axis.
	Image bool
	Axis  int
	// Part spells what is indexed, if that is a row, a member or a vector within the array.
	Part string
	// Through spells the pointer.
	Through string

	token int
}

// A Fault is the way in which a check fails. checks.cl has the same numbers.
type Fault uint32

// The faults.
const (
	outsideBytes Fault = iota + 1 // a Finding has it as Outside
	Outside
	Misaligned
	Infinity
	NaN
)

// A Report is what a kernel writes of its first fault. It has the layout of oclrun_report in checks.cl.
type Report struct {
	Fault       Fault
	Site, Array uint32
	// Unit is the bytes of an element.
	Unit uint32
	// At and Size count bytes, or elements if the Fault is Outside.
	At, Size int64
	// Width is the bytes of the access, or the alignment that it lacks.
	Width    int64
	WorkItem [3]int64
}

// A Finding is a Report with its names.
type Finding struct {
	Fault Fault
	Site
	// Source is the line that the Site stands on.
	Source string
	Array  Array
	// Index and Len count elements. Index is that of the access's first element outside the array, if there is one.
	Index, Len int64
	// Offset is that of a Misaligned access in bytes, and Alignment what its type needs.
	Offset, Alignment int64
	WorkItem          [3]int
}

// Read returns what a report says, or nil if it is empty or damaged.
func (p *Program) Read(r *Report) *Finding {
	array := int(r.Array >> classBits)
	if r.Fault == 0 || int(r.Site) >= len(p.sites) || array >= len(p.arrays) {
		return nil
	}
	f := &Finding{Fault: r.Fault, Site: p.sites[r.Site], Array: p.arrays[array], Index: r.At, Len: r.Size}
	f.Source = p.source.Line(p.source.Tokens[f.token])
	for d, id := range r.WorkItem {
		f.WorkItem[d] = int(id)
	}
	if f.Array.Name == "" {
		f.Array.Name = f.Through
	}
	if r.Fault == Outside {
		return f
	}
	at, unit := r.At, max(int64(r.Unit), 1)
	switch r.Fault {
	case outsideBytes:
		f.Fault, f.Part = Outside, ""
		if at >= 0 {
			at = max(at, r.Size)
		}
	case Misaligned:
		f.Offset, f.Alignment = at, r.Width
	}
	if at < 0 {
		at -= unit - 1 // to round down
	}
	f.Index, f.Len = at/unit, r.Size/unit
	return f
}

// site returns the number of a new site at a token.
func (p *program) site(at int, s Site) int {
	s.Position, s.token = p.File.Position(at), at
	p.sites = append(p.sites, s)
	return len(p.sites) - 1
}
