package plan

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/oclrun/oclrun/internal/clc/sig"
)

// A Summary is a plan in words and numbers. It refers to none of the call's arguments.
type Summary struct {
	// Title names the kernel and the device.
	Title string
	// Local is nil if the driver chooses, and Offset if it is zero.
	Global, Local, Offset []int
	GlobalWhy, LocalWhy   string
	// Chunks is "" unless the launch is streamed.
	Chunks, ChunksWhy string
	// Checks is "" outside checked mode.
	Checks, ChecksWhy string
	// Arrays has one for each pointer or image.
	Arrays []ArraySummary
}

// An ArraySummary is one row of a Summary's table.
type ArraySummary struct {
	Param     string
	Proved    bool
	Low, High int
	Route     string
}

// String prints the plan as a table.
func (p *Plan) String() string { return p.Summary().String() }

// Summary describes a plan that Make has made.
func (p *Plan) Summary() Summary {
	whole := &p.Whole
	s := Summary{
		Title:  p.Sig.Name + " on " + p.Device.Info.Name,
		Global: firstOf(whole.Global, whole.Dims), GlobalWhy: p.globalWhy(), LocalWhy: p.localWhy(),
	}
	s.Chunks, s.ChunksWhy = p.describeStream()
	s.Checks, s.ChecksWhy = p.describeChecking()
	if p.LocalRule != LocalLeftToDriver {
		s.Local = firstOf(whole.Local, whole.Dims)
	}
	if whole.Offset != [3]int{} {
		s.Offset = firstOf(whole.Offset, whole.Dims)
	}
	for i := range p.Args {
		a := &p.Args[i]
		if kind := a.Param.Type.Kind; kind == sig.Pointer || kind == sig.Image {
			b := p.Bounds(a)
			s.Arrays = append(s.Arrays, ArraySummary{Param: a.Param.Name, Proved: b.Proved, Low: b.Low, High: b.High, Route: a.describeRoute()})
		}
	}
	return s
}

// String prints the summary as a table.
func (s Summary) String() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(name, value, why string) {
		_, _ = fmt.Fprintf(w, "%s\t%s\t%s\n", name, value, why) // a Builder doesn't fail
	}
	local := "any"
	if s.Local != nil {
		local = fmt.Sprint(s.Local)
	}
	row("global size", fmt.Sprint(s.Global), s.GlobalWhy)
	if s.Offset != nil {
		row("global offset", fmt.Sprint(s.Offset), "as asked by ocl.GlobalOffset")
	}
	row("local size", local, s.LocalWhy)
	if s.Chunks != "" {
		row("chunks", s.Chunks, s.ChunksWhy)
	}
	if s.Checks != "" {
		row("checks", s.Checks, s.ChecksWhy)
	}
	if len(s.Arrays) > 0 {
		row("array", "accesses", "route")
	}
	for _, a := range s.Arrays {
		row("  "+cmp.Or(a.Param, "(unnamed)"), a.accesses(), a.Route)
	}
	_ = w.Flush()
	return strings.Trim(s.Title+"\n"+text.String(), "\n")
}

func (a *ArraySummary) accesses() string {
	switch {
	case !a.Proved:
		return "not proved"
	case a.Low == a.High:
		return "none"
	}
	return fmt.Sprintf("[%d:%d]", a.Low, a.High)
}

// LogAttrs returns the attributes of the launch's line in the debug log.
func (p *Plan) LogAttrs() []any {
	body := p.Ranges[0]
	attrs := []any{"kernel", p.Sig.Name, "global", body.Global[:body.Dims], "local", body.Local[:body.Dims], "why", p.localWhy()}
	if checks, why := p.describeChecking(); checks != "" {
		attrs = append(attrs, "checks", checks+": "+why)
	}
	for i := range p.Args {
		if a := &p.Args[i]; a.Kind == HostArray {
			attrs = append(attrs, "arg."+a.Param.Name, a.describeRoute())
		}
	}
	return attrs
}

func (p *Plan) globalWhy() string {
	why := "as asked by ocl.GlobalSize"
	switch {
	case p.GlobalRule != GlobalGiven:
		why = p.inferredWhy()
	case p.given[GlobalSize].over:
		why = "as asked by ocl.Over"
	}
	if p.IsPadded() {
		why += fmt.Sprintf("; rounded up from %v to whole groups", firstOf(p.Unpadded, p.Whole.Dims))
	}
	return why
}

func (p *Plan) localWhy() string {
	const chosen = "chosen from the sizes that suit the device"
	switch {
	case p.IsUneven():
		return "as asked; the last groups are smaller"
	case p.LocalRule == LocalGiven:
		return "as asked by ocl.LocalSize"
	case p.LocalRule == LocalRequired:
		return "as asked by reqd_work_group_size"
	case p.Empty():
		return "no work-item runs"
	case p.LocalRule == LocalLeftToDriver:
		return "left to the driver: none of the sizes that suit the device fits"
	case p.Tail > 0:
		return fmt.Sprintf("%s, with a tail of %d", chosen, p.Tail)
	}
	return chosen
}

func (p *Plan) describeStream() (chunks, why string) {
	s := &p.Stream
	if s.Chunks == 0 {
		return "", ""
	}
	why = "so that transfers and kernels overlap"
	if s.Windowed {
		why = "since the arrays don't fit the device whole"
	}
	return fmt.Sprint(s.Chunks), fmt.Sprintf("of %d along dimension %d, %d at a time, %s", s.Step, s.Dim, s.Workers, why)
}

func (p *Plan) describeChecking() (checks, why string) {
	switch p.Checking {
	case ByProof:
		return "none", "every access is proved in bounds"
	case ByInstrument:
		return "every access", "the kernel is instrumented"
	case ByGuardZones:
		return "guard zones", "the kernel can't be instrumented: " + p.WhyGuarded.Error()
	}
	return "", ""
}

func (a *Argument) describeRoute() string {
	switch a.Kind {
	case NullPointer:
		return "a null pointer"
	case LocalMemory:
		return fmt.Sprintf("local memory: %d bytes for each work-group", a.Size)
	}
	r := &a.Route
	if a.Kind == HostArray && a.Size == 0 && r.Way != Aliased {
		return "not moved: it is empty"
	}
	switch r.Way {
	case Aliased:
		return "the same buffer as " + a.AliasOf.Param.Name
	case InPlace:
		return "used in place: the device shares the host's memory"
	case Packed:
		return r.describeTransfer("copied with the other small inputs")
	case AsImage:
		return r.describeTransfer("copied") + "; as an image of " + a.Image.Name
	}
	if a.Kind == ResidentArray {
		return a.describeResident()
	}
	how := "copied"
	switch {
	case r.Streamed:
		how = "streamed"
	case r.Staged:
		how = "staged in chunks"
	}
	text := r.describeTransfer(how)
	if r.Skip+r.Drop > 0 && (r.Upload || r.Download) {
		text += fmt.Sprintf("; only [%d:%d]", r.Skip, a.Host.Len()-r.Drop)
	}
	if r.Way == Mapped {
		return text + "; the kernel works on pinned host memory"
	}
	if r.Way == Guarded {
		return text + "; between guard zones"
	}
	if why := obstacleTexts[r.Obstacle]; why != "" && (r.Upload || r.Download) {
		return text + "; not in place, since " + why
	}
	return text
}

func (a *Argument) describeResident() string {
	switch r := &a.Route; {
	case r.Way == Guarded:
		return "resident; the kernel gets a copy between guard zones"
	case r.Way == Duplicated && a.Size == 0:
		return "resident and empty; the kernel gets a stand-in"
	case r.Way == Shifted:
		return "resident; a copy of the kernel moves its pointer to where the view starts"
	case r.Way == OverBuffer:
		return "resident; as an image of " + a.Image.Name
	case r.Way == Duplicated && a.Part() != nil && !a.Part().Contiguous():
		return "resident; the kernel gets a packed copy, since it has gaps or is a transpose"
	case r.Way == Duplicated && a.Part() != nil && !a.needsDuplicate():
		return "resident; the kernel gets a copy, since the view's start isn't aligned"
	case r.Way == Duplicated && !a.has(In):
		return "resident; the kernel gets a copy, since it may read this CL_MEM_WRITE_ONLY buffer"
	case r.Way == Duplicated:
		return "resident; the kernel gets a copy, since it may write to an ocl.In"
	case r.Zero:
		return "resident; it starts as zeros"
	case r.Way == Saved:
		return "resident; its content is saved first, and restored if a check fails"
	}
	return "resident"
}

func (r *Route) describeTransfer(how string) string {
	switch {
	case r.Upload && r.Download:
		return how + " both ways"
	case r.Upload:
		return how + " to the device only: no result is stored in it"
	case r.Download && r.Zero:
		return how + " from the device only: it starts as zeros"
	case r.Download:
		return how + " from the device only: the kernel overwrites it"
	}
	return "not moved: the kernel never reads it"
}

// obstacleTexts leaves out OwnMemory, which would be said of every array on a GPU, and NoElements.
var obstacleTexts = map[Obstacle]string{
	OtherLayout:   "its elements are converted or repacked",
	HasGaps:       "its elements don't follow each other in memory",
	Misaligned:    "its address isn't aligned as the kernel may assume",
	OverlapsInput: "it overlaps another input",
	MayNotFit:     "another result may not fit its Go type",
	MayBeDropped:  "it must not change if a check fails",
	MustNotChange: "the kernel may write to it, and it must not change",
	TooLarge:      "it is larger than the device's largest buffer",
	TooSmall:      "a copy of so few bytes is faster",
}
