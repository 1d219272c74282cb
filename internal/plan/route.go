package plan

import (
	"math/bits"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/driver"
)

// A Route is how an array reaches the kernel, and how its results come back.
type Route struct {
	Way Way
	// Upload copies the array's content to where the kernel finds it, and Zero
	// clears that place instead. Download copies it back afterwards.
	Upload, Zero, Download bool
	// Replaced says that no old element survives the launch.
	Replaced bool
	// Stored is where the kernel is known to replace the numbers of a converted array that isn't Replaced.
	Stored *Stored
	// Skip and Drop count the Go elements at a host array's start and end that don't travel.
	Skip, Drop int
	// Streamed says that it travels a window at a time, none of more than Widest bytes; see Stream.
	Streamed bool
	Widest   int
	// Staged says that the transfers go in chunks, through the staging memory.
	Staged bool
	// Guard is the bytes of each of a Guarded array's two zones.
	Guard int
	// Obstacle is why a host array isn't InPlace.
	Obstacle Obstacle

	align int // of an InPlace array's address
}

// A Way is where the kernel finds an array. Package exec has a file for each.
type Way uint8

// The ways.
const (
	AsItIs     Way = iota // resident, or no array at all
	Aliased               // wherever it finds Argument.AliasOf
	Duplicated            // in a pooled buffer, which a resident one is copied to
	InPlace               // in the host's memory
	Packed                // in a part of the buffer that the small inputs share
	Mapped                // in a buffer in the host's pinned memory, which it is copied to
	Copied                // in a pooled buffer
	AsImage               // in an image that is made for the launch
	Guarded               // in a pooled buffer, between guard zones
	Shifted               // resident, where the kernel's Windowed copy points into the whole allocation
	OverBuffer            // resident, under an image that is made for the launch
	Saved                 // resident, with its old content in a pooled buffer in case checked mode finds a fault
)

// An Obstacle keeps a kernel from working in the host's memory.
type Obstacle uint8

// The obstacles.
const (
	NoObstacle Obstacle = iota
	OwnMemory
	OtherLayout
	HasGaps
	NoElements
	Misaligned
	OverlapsInput
	MayNotFit
	MayBeDropped
	MustNotChange
	TooSmall
	TooLarge
	// Refused is found out only as the launch begins; see CopyInstead.
	Refused
)

// A Pack is one transfer of several small inputs, each at the start of a slot of
// its own. Parts is 0 if there is none.
type Pack struct{ Parts, SlotSize int }

const (
	// packLimit bounds a Pack's bytes. Up to there, a transfer costs a GPU's
	// driver the same whatever its size.
	packLimit = 32 << 10
	// minGuard is the least size of a guard zone.
	minGuard = 4096
	// pageAlign is what integrated GPUs ask of a host pointer.
	pageAlign = 4096
)

// demand is what a launch asks of an array, under all its names together.
type demand struct {
	stores, changes     bool
	unused, overwritten bool
	aliased             bool
	overlapsInput       bool
	mayReadWriteOnly    bool
	align               int
}

// settleRoutes gives every array its route.
func (p *Plan) settleRoutes() error {
	p.Prepares = p.HostArrays || p.MayFind()
	for i := range p.Args {
		a := &p.Args[i]
		if a.Kind == ResidentArray && (a.needsDuplicate() || a.Part() != nil || a.isBufferAsImage() || a.mayReadWriteOnly || a.IsOut() || p.MayFind()) {
			p.Prepares, p.MovesResident = true, true
		}
		if a.AliasOf != nil {
			a.Route.Way = Aliased
		} else if a.Kind == ResidentArray {
			a.Route.Replaced = p.overwrites(a)
		}
	}
	if !p.Prepares {
		return nil
	}
	for i := range p.Args {
		if a := &p.Args[i]; a.IsArray() && a.AliasOf == nil {
			p.route(a)
		}
	}
	if !p.HostArrays {
		return nil
	}
	if err := p.settleStream(); err != nil {
		return err
	}
	if !p.Stream.Windowed {
		p.mapArrays()
	}
	if p.packsSmallInputs() {
		p.packSmallInputs()
	}
	return nil
}

// needsDuplicate reports whether the kernel can't be given a resident buffer
// itself: it may write to one that In protects, or drivers have no empty one.
func (a *Argument) needsDuplicate() bool { return a.has(In) && a.Changes || a.Size == 0 }

func (a *Argument) isBufferAsImage() bool {
	return a.Kind == ResidentArray && a.Image != nil && a.memory.Image == nil
}

// WritesResident reports whether the launch may change a's resident memory.
func (a *Argument) WritesResident() bool { return a.IsOut() || a.Changes && !a.needsDuplicate() }

func (p *Plan) route(a *Argument) {
	var d demand
	p.findDemand(a, &d)
	r := &a.Route
	r.Upload = !a.IsOut() && !d.overwritten && !d.unused
	r.Zero = a.IsOut() && !d.overwritten
	r.Download = d.stores && (d.changes || a.IsOut())
	r.Replaced = a.IsOut() || d.overwritten
	p.findStored(a)
	switch {
	case a.Image != nil && a.Kind == HostArray:
		r.Way = AsImage
	case a.isBufferAsImage():
		r.Way = OverBuffer
	case a.Image != nil:
		r.Way = AsItIs
	case p.Checking == ByGuardZones:
		r.Way, r.Guard, r.Staged = Guarded, p.guardSize(a), p.stages(a)
	case a.Kind == HostArray:
		p.routeHost(a, &d)
	case a.Size == 0, a.Part() != nil, a.has(In) && d.changes, d.mayReadWriteOnly:
		r.Way = Duplicated
	case p.MayFind() && (d.changes || a.IsOut()):
		r.Way = Saved
	}
}

func (p *Plan) findDemand(a *Argument, d *demand) {
	d.stores, d.changes = a.Stores, a.Changes
	d.unused, d.overwritten = a.Param.Use.Unused, p.overwrites(a)
	d.overlapsInput, d.align = a.overlapsInput, p.alignment(a)
	d.mayReadWriteOnly = a.mayReadWriteOnly
	for i := a.Index + 1; i < len(p.Args); i++ {
		alias := &p.Args[i]
		if alias.AliasOf != a {
			continue
		}
		// One name may read what another writes, so neither's proof holds alone.
		d.unused, d.overwritten, d.aliased = false, false, true
		d.stores = d.stores || alias.Stores
		d.changes = d.changes || alias.Changes
		d.overlapsInput = d.overlapsInput || alias.overlapsInput
		d.mayReadWriteOnly = d.mayReadWriteOnly || alias.mayReadWriteOnly
		d.align = max(d.align, p.alignment(alias))
	}
}

// alignment returns what the kernel may assume of a's address, were it used in
// place. On a CPU the process dies if that is false.
func (p *Plan) alignment(a *Argument) int {
	switch {
	case !p.Device.Traits.HostMemoryIsCoherent:
		return pageAlign
	case a.Param.Use.ByID && a.Param.Type.Kind == sig.Pointer:
		return max(a.Param.Type.Elem.Align, 1)
	}
	return p.Device.Info.BaseAlign // it may cast the pointer to any type
}

func (p *Plan) routeHost(a *Argument, d *demand) {
	r := &a.Route
	r.Obstacle = p.obstacle(a, d)
	if r.Obstacle != NoObstacle {
		p.moveOnlyTouched(a, d)
		r.Way, r.Staged = Copied, p.stages(a)
		return
	}
	r.Way, r.align, r.Upload = InPlace, d.align, false
	// Reading such a buffer into its own memory is the portable way to bring that up to date.
	r.Download = r.Download && !p.Device.Traits.HostMemoryIsCoherent
	r.Staged = r.Download && p.stages(a)
}

// CopyInstead routes an InPlace array through a copy, when its memory turns out not to be
// free for that: another launch has it in place, or the driver won't take it.
func (p *Plan) CopyInstead(a *Argument) { p.copyBecause(a, Refused) }

func (p *Plan) copyBecause(a *Argument, why Obstacle) {
	a.Route = Route{Obstacle: why}
	p.route(a)
}

// UnmapInstead routes a Mapped array through a pooled buffer, when no mapped one is to be had.
func (p *Plan) UnmapInstead(a *Argument) { a.Route.Way = Copied }

// obstacle returns the first reason why the kernel can't work on a in place.
func (p *Plan) obstacle(a *Argument, d *demand) Obstacle {
	traits := p.Device.Traits
	switch {
	case a.Route.Obstacle != NoObstacle: // see copyBecause
		return a.Route.Obstacle
	case !traits.UsesHostMemory:
		return OwnMemory
	case !a.Codec.Same:
		return OtherLayout
	case !a.Host.Contiguous():
		return HasGaps
	case a.Size == 0:
		return NoElements
	case d.overlapsInput:
		return OverlapsInput
	case a.Route.Download && p.mayNotFit:
		return MayNotFit
	case a.Route.Download && p.MayFind():
		return MayBeDropped
	case !a.Route.Download && d.changes:
		return MustNotChange
	case !traits.HostMemoryIsCoherent && a.Size < driver.StageFrom:
		return TooSmall
	case uintptr(a.Host.Ptr)%uintptr(d.align) != 0:
		return Misaligned
	}
	return NoObstacle
}

// stages reports whether a's transfers go through the staging memory.
func (p *Plan) stages(a *Argument) bool {
	if a.Kind != HostArray {
		return false
	}
	size := int(a.Moved().Len())
	if size < driver.StageFrom {
		return false
	}
	if !a.Codec.Same || !a.Host.Contiguous() {
		return true // it is repacked in the same copy
	}
	return p.Device.Sizes.StagesPlain(p.Device.Traits, size) && !p.Device.Memory.IsPinned(a.Host.Ptr, a.Size)
}

// guardSize returns a zone's bytes: at least two elements, and aligned so that a sub-buffer can follow.
func (p *Plan) guardSize(a *Argument) int {
	size, align := max(minGuard, 2*a.Param.Type.Elem.Size), p.Device.Info.BaseAlign
	return (size + align - 1) / align * align
}

func (p *Plan) packsSmallInputs() bool {
	d := &p.Device
	// A slot is larger than its array, which would cost memory and hide an overrun.
	exactSizes := d.MemoryCapped || d.Traits.ChecksAccesses
	return d.Traits.PacksSmallInputs && d.SubBuffers && !exactSizes
}

// packSmallInputs lets the small inputs share a transfer, if there are several and they fit.
func (p *Plan) packSmallInputs() {
	parts, largest := 0, 0
	for i := range p.Args {
		if a := &p.Args[i]; a.isSmallInput() {
			parts++
			largest = max(largest, a.Size)
		}
	}
	if parts < 2 {
		return
	}
	// A power of two, so that like calls can use the same pooled buffer.
	slot := max(1<<bits.Len(uint(largest-1)), p.Device.Info.BaseAlign)
	if parts*slot > packLimit {
		return
	}
	p.Pack = Pack{Parts: parts, SlotSize: slot}
	for i := range p.Args {
		if a := &p.Args[i]; a.isSmallInput() {
			a.Route.Way = Packed
		}
	}
}

func (a *Argument) isSmallInput() bool {
	return a.Route.Way == Copied && a.Route.Upload && !a.Route.Streamed && a.Route.Skip+a.Route.Drop == 0 && a.Size > 0 && a.Size <= packLimit/2
}
