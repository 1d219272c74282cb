package plan

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/oclrun/oclrun/internal/bounds"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

// A Stream is a launch in chunks of work-items, each at its own offset. Several workers take chunks in turn. For
// each they upload a window of every Streamed array, run the kernel, and download what it wrote, so that one
// worker's transfers overlap another's kernel. The other arrays travel whole, before and after.
type Stream struct {
	// Chunks is 0 for a launch that isn't streamed. Each has Step work-items along Dim, except the last.
	Chunks, Dim, Step int
	Workers           int
	// Windowed says that the device holds only the workers' windows of the Streamed arrays, and not the
	// whole. The kernel's Windowed copy then runs.
	Windowed bool
	// Serial says that the kernels must take turns, since they all may write to one array.
	Serial bool

	windows []bounds.Span // for one chunk after the other, by parameter
}

// maxChunks bounds the time and the memory that planning takes.
const maxChunks = 1 << 16

// Window returns the bytes of a Streamed array that travel with a chunk.
func (p *Plan) Window(chunk int, a *Argument) bounds.Span {
	return p.Stream.windows[chunk*len(p.Args)+a.Index]
}

// Gaps returns the bytes of a Streamed array that are in no chunk's window.
func (p *Plan) Gaps(a *Argument) (gaps []bounds.Span) {
	windows := []bounds.Span{{Low: int64(a.Size), High: int64(a.Size)}}
	for chunk := range p.Stream.Chunks {
		windows = append(windows, p.Window(chunk, a))
	}
	slices.SortFunc(windows, func(v, w bounds.Span) int { return cmp.Compare(v.Low, w.Low) })
	var end int64
	for _, w := range windows {
		if end < w.Low {
			gaps = append(gaps, bounds.Span{Low: end, High: w.Low})
		}
		end = max(end, w.High)
	}
	return gaps
}

// AppendRanges appends what the driver launches for a chunk.
func (p *Plan) AppendRanges(to []Range, chunk int) []Range {
	d := p.Stream.Dim
	first := p.Whole.Offset[d] + chunk*p.Stream.Step
	for _, r := range p.Ranges {
		low, high := max(r.Offset[d], first), min(r.Offset[d]+r.Global[d], first+p.Stream.Step)
		if low < high {
			r.Offset[d], r.Global[d] = low, high-low
			to = append(to, r)
		}
	}
	return to
}

// settleStream streams a launch whose arrays don't fit the device, or that gains from it.
func (p *Plan) settleStream() error {
	var total int64
	var tooLarge *Argument
	for i := range p.Args {
		a := &p.Args[i]
		if a.Kind != HostArray || a.Image != nil || a.AliasOf != nil {
			continue
		}
		if int64(a.Size) > p.Device.Info.MaxBuffer {
			tooLarge = cmp.Or(tooLarge, a)
			if a.Route.Way == InPlace {
				p.copyBecause(a, TooLarge)
			}
		}
		if a.Route.Way != InPlace {
			total += int64(a.Size)
		}
	}
	if total < 2*p.Device.Sizes.LeastChunk && !p.Device.MemoryCapped && tooLarge == nil {
		return nil
	}
	if free := p.Device.Memory.Available(); tooLarge != nil || total > free-free/8 {
		err := p.streamInWindows(free)
		if err != nil && tooLarge != nil {
			info := p.Device.Info
			return p.Refuse(tooLarge, "its %d bytes are more than the largest buffer of %s, %d, and the launch can't run in chunks: %w; work on a part at a time, as ocl/cluster does",
				tooLarge.Size, info.Name, info.MaxBuffer, err)
		}
		p.WhyWhole = err
	} else if p.Device.Traits.Streams && p.caller != Started { // a started launch tells its steps' times apart
		p.streamForSpeed(total)
	}
	return nil
}

func (p *Plan) streamForSpeed(total int64) {
	sizes := p.Device.Sizes
	chunks := max(min(total/sizes.LeastChunk, sizes.Workers), min(total/sizes.UsualChunk, sizes.MostChunks))
	most := int64(min(p.workItems()/float64(sizes.LeastItems), maxChunks))
	chunks = min(max(chunks, p.chunksToStage()), most)
	if chunks < 2 {
		return
	}
	for dim := p.Whole.Dims - 1; dim >= 0; dim-- {
		if p.checkCut(dim, false) == nil && p.tryCuts(dim, int(chunks), p.fitsStaging) {
			return
		}
	}
}

// chunksToStage returns about how many chunks it takes for their windows to fit the staging memory, halos included.
func (p *Plan) chunksToStage() int64 {
	var up, down int64
	for i := range p.Args {
		a := &p.Args[i]
		if a.Route.Way != Copied || !a.Route.Staged {
			continue
		}
		if a.Route.Upload {
			up += a.Moved().Len()
		}
		if a.Route.Download {
			down += a.Moved().Len()
		}
	}
	return max(up, down)/int64(p.Device.Sizes.Staging*15/16) + 1
}

// streamInWindows finds chunks whose windows fit some free bytes, beside the arrays that travel whole.
func (p *Plan) streamInWindows(free int64) (err error) {
	p.Stream.Windowed = true
	var total int64
	for i := range p.Args {
		if a := &p.Args[i]; a.Route.Way == Copied {
			total += int64(a.Size)
		}
	}
	chunks := total/max(min(free/8, p.Device.Sizes.UsualChunk), 1) + 1
	for dim := p.Whole.Dims - 1; dim >= 0; dim-- {
		why := p.checkCut(dim, true)
		if why == nil && p.findWindows(dim, int(min(chunks, maxChunks)), free) {
			if why = p.Windowed.Build(p.HasLargeGroups()); why == nil {
				return nil
			}
		}
		err = cmp.Or(err, why)
	}
	p.forgetStream()
	return cmp.Or(err, errors.New("no chunks of work-items are proved to keep to small enough parts of the arrays"))
}

// findWindows cuts a dimension so that the windows fit. If it must, it does without the staging memory, and then
// makes the groups smaller that the kernel can't tell the size of.
func (p *Plan) findWindows(dim, chunks int, free int64) bool {
	fits := func() bool { return p.fitsWindows(free) }
	if p.tryCuts(dim, chunks, func() bool { return fits() && p.fitsStaging() }) || p.tryCuts(dim, chunks, fits) {
		return true
	}
	if p.LocalRule != LocalChosen || p.Sig.Usage.Group {
		return false
	}
	chosen := p.Whole.Local[dim]
	for _, group := range [...]int{cpuGroup, cpuSmallGroup, 1} { // each divides any larger size that is chosen
		if group >= chosen {
			continue
		}
		if p.Whole.Local[dim] = group; p.tryCuts(dim, chunks, fits) {
			p.tailGroup = 1
			p.settleRanges()
			return true
		}
	}
	p.Whole.Local[dim] = chosen
	return false
}

// checkCut returns why the kernel could tell that it runs in chunks along a dimension, if it could.
func (p *Plan) checkCut(dim int, windowed bool) error {
	switch {
	case p.Empty():
		return errors.New("no work-item runs")
	case p.checker == nil:
		return errors.New("the kernel's accesses aren't known")
	case p.IsUneven():
		return errors.New("its last groups are smaller")
	case p.MayFind():
		return errors.New("checked mode must see it whole")
	case p.Device.Info.OpenCL < 110:
		return errors.New("the device takes no offsets")
	case !p.Device.Traits.TakesOffset(p.Whole.Offset[dim] + p.Whole.Global[dim] - 1):
		return fmt.Errorf("the device takes no offsets of more than %d bits", p.Device.Traits.OffsetBits)
	case p.HasVariables || p.Sig.MayEnqueue():
		return errors.New("the program has variables or enqueues work")
	}
	switch sight := p.bounds.Sight(dim); {
	case sight.Effects:
		return errors.New("the kernel may change more than its arguments")
	case sight.Grid:
		return fmt.Errorf("the kernel asks for the global size or offset in dimension %d", dim)
	case sight.Groups && !windowed:
		return errors.New("the kernel asks for its group's id")
	case windowed && p.asksForGroupAtOffset():
		return errors.New("the kernel asks for its group's id in a dimension with an offset")
	case p.Sig.Usage.Group && p.LocalRule == LocalLeftToDriver:
		return errors.New("the kernel works with groups whose size is left to the driver")
	}
	return nil
}

// asksForGroupAtOffset reports whether the Windowed copy would get a group's id wrong. In every dimension, it takes
// any offset for its chunk's.
func (p *Plan) asksForGroupAtOffset() bool {
	for dim, offset := range p.Whole.Offset {
		if offset != 0 && p.bounds.Sight(dim).Groups {
			return true
		}
	}
	return false
}

// tryCuts cuts a dimension into at least that many chunks, and finer until they fit.
func (p *Plan) tryCuts(dim, chunks int, fits func() bool) bool {
	extent, group := p.Whole.Global[dim], max(p.Whole.Local[dim], 1)
	for range 4 {
		step := ((extent+chunks-1)/chunks + group - 1) / group * group
		if step >= extent && !p.Stream.Windowed || !p.cut(dim, step) {
			break
		}
		if fits() {
			p.MovesResident = true // the launch holds them for its workers
			staged := p.fitsStaging()
			for i := range p.Args {
				if a := &p.Args[i]; a.Route.Streamed {
					a.Route.Staged = staged && p.stagesWindows(a)
				}
			}
			return true
		}
		if step == group || 2*chunks > maxChunks {
			break
		}
		chunks *= 2
	}
	windowed := p.Stream.Windowed
	p.forgetStream()
	p.Stream.Windowed = windowed
	return false
}

func (p *Plan) forgetStream() {
	p.Stream = Stream{windows: p.Stream.windows[:0]}
	for i := range p.Args {
		p.Args[i].Route.Streamed, p.Args[i].Route.Widest = false, 0
	}
}

// cut finds the arrays that can be Streamed with chunks of one step, and reports whether there are any.
func (p *Plan) cut(dim, step int) (streams bool) {
	s := &p.Stream
	s.windows = append(s.windows[:0], p.checker.Chunks(dim, step)...)
	s.Chunks, s.Dim, s.Step, s.Serial = len(s.windows)/len(p.Args), dim, step, false
	s.Workers = min(s.Chunks, int(p.Device.Sizes.Workers), max(runtime.GOMAXPROCS(0), 2))
	for i := range p.Args {
		a := &p.Args[i]
		a.Route.Streamed, a.Route.Widest = false, 0
		if p.mayStream(a) {
			a.Route.Streamed = p.settleWindows(a)
		}
		streams = streams || a.Route.Streamed
	}
	for i := range p.Args {
		a := &p.Args[i]
		s.Serial = s.Serial || a.IsArray() && a.Changes && !cmp.Or(a.AliasOf, a).Route.Streamed
	}
	return streams
}

func (p *Plan) mayStream(a *Argument) bool {
	r := &a.Route
	if r.Way != Copied || a.IsOpaque() || a.Size == 0 || a.Param.Space != sig.Global {
		return false
	}
	if _, proved := p.touched(a); !proved {
		return false
	}
	// No result may be stored before every number is known to fit. For speed, finding that out would cost too much.
	mayBeRefused := r.Upload && a.Codec.Converts || r.Download && p.mayNotFit
	return p.Stream.Windowed || !mayBeRefused
}

// settleWindows makes windows of the spans that each chunk touches in a, and reports whether they will do.
func (p *Plan) settleWindows(a *Argument) bool {
	s, n := &p.Stream, len(p.Args)
	changes := a.Changes || a.IsOut()
	windows := make([]*bounds.Span, 0, s.Chunks)
	var sum int64
	for chunk := range s.Chunks {
		w := &s.windows[chunk*n+a.Index]
		for i := a.Index + 1; i < n; i++ {
			if alias := &p.Args[i]; alias.AliasOf == a {
				*w, changes = w.Join(s.windows[chunk*n+i]), changes || alias.Changes
			}
		}
		if *w = a.wholeElements(*w); w.Len() > 0 {
			windows, sum = append(windows, w), sum+w.Len()
		}
	}
	slices.SortFunc(windows, func(v, w *bounds.Span) int { return cmp.Compare(v.Low, w.Low) })
	if changes && overlap(windows) || !s.Windowed && sum > 2*a.Moved().Len() {
		return false
	}
	if a.IsOut() && !s.Windowed { // what lies between them becomes zeros; see Gaps for the other case
		if len(windows) == 0 {
			return false
		}
		windows[0].Low, windows[len(windows)-1].High = 0, int64(a.Size)
		for i, w := range windows[1:] {
			windows[i].High = w.Low
		}
	}
	for _, w := range windows {
		a.Route.Widest = max(a.Route.Widest, int(w.Len()))
	}
	return !s.Windowed || s.Chunks == 1 || a.Route.Widest < a.Size // or else each worker would hold all of it
}

// overlap reports whether two of some ordered spans share a byte.
func overlap(spans []*bounds.Span) bool {
	for i := 1; i < len(spans); i++ {
		if spans[i].Low < spans[i-1].High {
			return true
		}
	}
	return false
}

// fitsStaging reports whether a worker's staging memory holds a chunk's inputs, and later its results.
func (p *Plan) fitsStaging() bool {
	up, down := 0, 0
	for i := range p.Args {
		a := &p.Args[i]
		if !a.Route.Streamed || !p.stagesWindows(a) {
			continue
		}
		if a.Route.Upload {
			up += StagedSize(a.Route.Widest)
		}
		if a.Route.Download {
			down += StagedSize(a.Route.Widest)
		}
	}
	return max(up, down) <= p.Device.Sizes.Staging
}

// stagesWindows reports whether a Streamed array's windows pass through the staging memory.
func (p *Plan) stagesWindows(a *Argument) bool {
	return !a.Codec.Same || !a.Host.Contiguous() || p.Device.Traits.PinnedIsFaster && !p.Device.Memory.IsPinned(a.Host.Ptr, a.Size)
}

// StagedSize returns the room that a window takes in the staging memory, where each is aligned for any type.
func StagedSize(window int) int { return (window + 127) &^ 127 }

// WindowSlack is the bytes that a window's buffer has to spare, so that its elements can be aligned as in the whole.
func (p *Plan) WindowSlack() int { return p.Device.Info.BaseAlign }

// fitsWindows reports whether the device has room for the arrays that travel whole, and for the windows of one
// worker or more. It sets their number.
func (p *Plan) fitsWindows(free int64) bool {
	var each int64
	for i := range p.Args {
		a := &p.Args[i]
		size := int64(a.Size)
		switch {
		case a.Route.Streamed:
			size = int64(a.Route.Widest + p.WindowSlack())
			each += size
		case a.Kind == HostArray && a.Route.Way != Aliased && a.Route.Way != InPlace:
			free -= size
		default:
			continue
		}
		if size > p.Device.Info.MaxBuffer && a.Image == nil {
			return false
		}
	}
	// Half is left to other calls, if that can be.
	p.Stream.Workers = int(min(int64(p.Stream.Workers), max(free/2/each, 1)))
	return each <= free
}
