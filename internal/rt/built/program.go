package built

import (
	"strings"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc/instrument"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// Origin is what package program knows of where a Program came from.
type Origin[D Device] interface {
	// Save stores the program in the disk cache, unless that has it with all
	// the given launch shapes.
	Save(p *Program[D], shapes []string)
	// LooksForFiles reports whether its source read other files, or asked whether they exist. They may change.
	LooksForFiles() bool
	// Outdated reports whether the driver's environment gives other build options by now.
	Outdated() bool
	// Flags returns those that it was built with.
	Flags() []string
	// Key covers all that the program's code depends on.
	Key() Key
	// Fingerprint stands for one kernel's share of the expanded source. It is "" if that isn't known.
	Fingerprint(kernel string) string
	// Instrument returns a source in which the named kernels check their accesses, or why there is none.
	Instrument(p *Program[D], kernels []string) (*instrument.Program, error)
	// Windowed returns a source with a kernel's copy for windows of its arrays, or why there is none.
	Windowed(p *Program[D], kernel string) (string, error)
	// BuildCopy builds such a source as the program was built, with one more flag or with "".
	BuildCopy(p *Program[D], text, flag string) (cl.Program, error)
}

// Program is a built program or library, shared by counted holders. Each of
// them but its cache also holds the device.
type Program[D Device] struct {
	Dev    D
	Handle cl.Program
	Sigs   *sig.Set
	Origin Origin[D]
	// Private says that its variables may change, so it belongs to the one who asked for it, and no cache keeps it.
	Private bool
	// Prints says that its code may call printf.
	Prints bool
	// Variables orders the launches of a private program, as if each wrote to one buffer. It is nil for another.
	Variables *queue.Ref

	cache   *Cache[D]
	key     Key
	holders core.Count
	// All who have entered share one hold on p and one on its device, which
	// makes it cheap for a launch to enter while a handle is open.
	entered core.Count
	lastUse atomic.Int64
	shapes  []string // guarded by cache.mu

	mu      sync.Mutex
	kernels map[string]*Kernel[D] // guarded by mu
	// deviceQueue is guarded by mu. It is 0 until a kernel needs it.
	deviceQueue cl.Queue

	copies copies
}

// touch marks p as recently used.
func (p *Program[D]) touch() {
	// A program that runs again and again is the latest already.
	if clock := &p.cache.clock; p.lastUse.Load() != clock.Load() {
		p.lastUse.Store(clock.Add(1))
	}
}

// Enter holds p and its device, unless either is gone.
func (p *Program[D]) Enter() bool { return p.entered.Acquire() || p.enterFirst() }

func (p *Program[D]) enterFirst() bool {
	if !p.Dev.Acquire() {
		return false
	}
	if !p.holders.Acquire() {
		p.Dev.Release()
		return false
	}
	if first := p.entered.Add(); !first {
		p.leaveLast() // another goroutine was quicker, and its holds serve both
	}
	return true
}

// Leave undoes Enter.
func (p *Program[D]) Leave() {
	if p.entered.Drop() {
		p.leaveLast()
	}
}

func (p *Program[D]) leaveLast() {
	p.release()
	p.Dev.Release()
}

func (p *Program[D]) release() {
	if !p.holders.Drop() {
		return
	}
	for _, k := range p.kernels {
		k.Object.Free()
	}
	p.copies.free()
	p.deviceQueue.Release()
	p.Handle.Release()
}

// Names lists the program's kernels for an error message.
func (p *Program[D]) Names() string {
	var names []string
	for _, k := range p.Sigs.Heads() {
		names = append(names, k.Name)
	}
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

// Binary reads the binary of h, which is p's handle or a second build of its source.
func (p *Program[D]) Binary(h cl.Program) ([]byte, error) {
	return p.cache.queues.Binary(h, p.Sigs.Heads())
}
