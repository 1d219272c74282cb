package rt

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/ocl/sigparse"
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
	holders int

	program Key // the item in use
	offset  bool
	width   int
	stamp   int         // gates.items at the latest launch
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
}

var gates = struct {
	sync.Mutex
	all   map[gateKey]*gate
	items int // at least the number that PoCL has made
}{all: map[gateKey]*gate{}}

// forgetful is how many new items may push an idle one out of PoCL's list of 128.
const forgetful = 64

func needsGates(f *Found) bool {
	_, version, _ := strings.Cut(strings.ToLower(f.PlatformVersion), "pocl ")
	var major int
	_, err := fmt.Sscanf(version, "%d", &major)
	return err == nil && major < 6 && f.Type == "cpu"
}

// gate returns k's gate for a local size. gates must be locked.
func (k *Kernel) gate(local [3]int) *gate {
	for _, g := range k.gates {
		if g.key.local == local {
			return g
		}
	}
	key := gateKey{k.Program.Origin.Family(), k.Sig.Name, local}
	g := gates.all[key]
	if g == nil {
		g = &gate{key: key}
		gates.all[key] = g
	}
	g.holders++
	k.gates = append(k.gates, g)
	return g
}

func (k *Kernel) dropGates() {
	gates.Lock()
	defer gates.Unlock()
	for _, g := range k.gates {
		if g.holders--; g.holders == 0 {
			delete(gates.all, g.key)
		}
	}
}

// leaveGates forgets d's lanes, which are idle.
func (d *Device) leaveGates() {
	gates.Lock()
	defer gates.Unlock()
	for _, g := range gates.all {
		g.users = slices.DeleteFunc(g.users, func(e gateEntry) bool { return e.dev == d })
	}
}

// enqueue queues one range, with the device locked.
func (o *Op) enqueue(k *Kernel, r *cl.Range, last bool) error {
	if o.Dev.gated {
		gates.Lock()
		defer gates.Unlock()
		if err := o.pass(k, r); err != nil {
			return err
		}
	}
	return o.lane.queue.Launch(k.handle, r, o.event(running, last))
}

// pass orders o's lane after the launches that may not run beside this one.
func (o *Op) pass(k *Kernel, r *cl.Range) error {
	g, me := k.gate(r.Local), gateEntry{o.Dev, o.lane, o.lane.queue}
	offset, width := r.Offset != [3]int{}, max(r.Global[0], r.Global[1], r.Global[2])
	same := g.program == k.Program.key && g.offset == offset && width <= g.width && gates.items-g.stamp < forgetful
	if same && slices.Contains(g.users, me) {
		g.stamp = gates.items
		return nil
	}
	before := g.users
	if same {
		before = before[:min(1, len(before))]
	}
	for _, e := range before {
		var err error
		switch {
		case e == me:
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
		gates.items++
	}
	g.users, g.stamp = append(g.users, me), gates.items
	return nil
}

// Binary reads the binary of h, which is p or a twin of it. PoCL makes an item
// for each kernel then, with the local size that the kernel requires, if any.
func (p *Program) Binary(h cl.Program) ([]byte, error) {
	if !p.Dev.gated {
		return h.Binary()
	}
	gates.Lock()
	gates.items += len(p.Sigs)
	if !slices.ContainsFunc(p.Sigs, func(k sigparse.Kernel) bool { return k.WorkGroupSize[0] > 0 }) {
		gates.Unlock()
		return h.Binary()
	}
	defer gates.Unlock()
	for _, k := range p.Sigs {
		if g := gates.all[gateKey{p.Origin.Family(), k.Name, k.WorkGroupSize}]; g != nil {
			for _, e := range g.users {
				if err := await(e.queue); err != nil {
					return nil, err
				}
			}
		}
	}
	return h.Binary()
}
