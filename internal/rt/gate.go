package rt

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/oclrun/oclrun/internal/cl"
)

// PoCL keeps a kernel's loaded code in a process-wide list, with an item for
// each local size, with or without an offset, and each grid that is wider than
// any before. Before version 6, a launch that ends releases the most recently
// used item of its kernel and local size, whether or not that is its own, and
// the process aborts when an item's count goes below zero
// (pocl_release_dlhandle_cache in lib/CL/devices/common.c).
//
// A gate keeps launches that would use different items from running at once.
// Those that use the same one, which in a steady state is all, pass freely.
type gate struct {
	key     gateKey
	holders int // guarded by gates

	mu      sync.Mutex
	program Key // the item in use
	offset  bool
	width   int
	stamp   int64       // gates.items at the latest launch
	users   []gateEntry // the lanes that have used the item; the first brought it in
}

type gateKey struct {
	family, kernel string
	local          [3]int
}

type gateEntry struct {
	dev   *Device
	lane  *lane
	queue cl.Queue
	last  uint64 // the number of the lane's latest launch through the gate
}

func (e *gateEntry) idle() bool { return e.last <= e.lane.done.Load() }

var gates = struct {
	sync.Mutex
	all   map[gateKey]*gate
	items atomic.Int64 // at least the number that PoCL has made
}{all: map[gateKey]*gate{}}

// forgetful is how many new items may push an idle one out of PoCL's list of 128.
const forgetful = 64

// gate returns k's gate for a local size, with the device locked.
func (k *Kernel) gate(local [3]int) *gate {
	for _, g := range k.gates {
		if g.key.local == local {
			return g
		}
	}
	g := holdGate(gateKey{k.Program.Origin.Family(), k.Sig.Name, local})
	k.gates = append(k.gates, g)
	return g
}

func holdGate(key gateKey) *gate {
	gates.Lock()
	defer gates.Unlock()
	g := gates.all[key]
	if g == nil {
		g = &gate{key: key}
		gates.all[key] = g
	}
	g.holders++
	return g
}

func (g *gate) release() {
	gates.Lock()
	defer gates.Unlock()
	if g.holders--; g.holders == 0 {
		delete(gates.all, g.key)
	}
}

// leaveGates forgets d's lanes, which are idle.
func (d *Device) leaveGates() {
	gates.Lock()
	all := slices.Collect(maps.Values(gates.all))
	gates.Unlock()
	for _, g := range all {
		g.mu.Lock()
		g.users = slices.DeleteFunc(g.users, func(e gateEntry) bool { return e.dev == d })
		g.mu.Unlock()
	}
}

// enqueue queues one range, with the device locked.
func (o *Op) enqueue(k *Kernel, r *cl.Range, last bool) error {
	if o.Dev.Traits.OverlapAborts {
		g := k.gate(r.Local)
		g.mu.Lock()
		defer g.mu.Unlock()
		if err := o.pass(g, k, r); err != nil {
			return err
		}
	}
	return o.lane.queue.Launch(k.handle, r, o.event(running, last))
}

// pass orders o's lane after the launches that may not run beside this one.
func (o *Op) pass(g *gate, k *Kernel, r *cl.Range) error {
	offset, width := r.Offset != [3]int{}, max(r.Global[0], r.Global[1], r.Global[2])
	same := g.program == k.Program.key && g.offset == offset && width <= g.width && gates.items.Load()-g.stamp < forgetful
	before := g.users
	if same {
		for i := range g.users {
			if e := &g.users[i]; e.lane == o.lane {
				e.last, g.stamp = o.lane.queued+1, gates.items.Load()
				return nil
			}
		}
		before = before[:min(1, len(before))]
	}
	for _, e := range before {
		var err error
		switch {
		case e.lane == o.lane || e.idle():
		case e.dev == o.Dev:
			err = o.Dev.join(o.lane, e.lane)
		default:
			err = await(e.queue)
		}
		if err != nil {
			return err
		}
	}
	if !same {
		g.program, g.offset, g.width, g.users = k.Program.key, offset, width, g.users[:0]
		gates.items.Add(1)
	}
	g.users, g.stamp = append(g.users, gateEntry{o.Dev, o.lane, o.lane.queue, o.lane.queued + 1}), gates.items.Load()
	return nil
}

// Binary reads the binary of h, which is p or a twin of it. PoCL makes an item
// for each kernel then, with the local size that the kernel requires, if any.
func (p *Program) Binary(h cl.Program) ([]byte, error) {
	gates.items.Add(int64(len(p.Sigs.Heads())))
	var locked []*gate
	for _, k := range p.Sigs.Heads() {
		if !p.Dev.Traits.OverlapAborts || k.WorkGroupSize[0] == 0 {
			continue
		}
		g := holdGate(gateKey{p.Origin.Family(), k.Name, k.WorkGroupSize})
		defer g.release()
		if slices.Contains(locked, g) { // a bundle may name a kernel twice
			continue
		}
		g.mu.Lock()
		defer g.mu.Unlock()
		locked = append(locked, g)
		for _, e := range g.users {
			if !e.idle() {
				if err := await(e.queue); err != nil {
					return nil, err
				}
			}
		}
	}
	return h.Binary()
}
