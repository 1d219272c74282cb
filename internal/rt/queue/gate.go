package queue

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"unique"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/config"
)

// Gates are the gates of a whole process, for devices with the trait OverlapAborts.
//
// PoCL keeps a kernel's loaded code in a process-wide list, with an item for
// each local size, with or without an offset, and each grid that is wider than
// any before. Before version 6, a launch that ends releases the most recently
// used item of its kernel and local size, whether or not that is its own, and
// the process aborts when an item's count goes below zero
// (pocl_release_dlhandle_cache in lib/CL/devices/common.c).
//
// A gate keeps launches that would use different items from running at once.
// Those that use the same one, which in a steady state is all, pass freely.
//
// PoCL knows a kernel by its name and a hash of its preprocessed program, which
// it doesn't tell. Any two programs may be one to it, so all kernels of one name
// share their gates, and those of different programs take turns.
type Gates struct {
	items atomic.Int64 // at least the number that PoCL has made

	mu  sync.Mutex
	all map[gateKey]*gate // guarded by mu
}

// itemsUntilEviction is how many new items may push an idle one out of PoCL's list of 128.
const itemsUntilEviction = 64

type gateKey struct {
	kernel string
	local  [3]int
}

func (a gateKey) compare(b gateKey) int {
	return cmp.Or(cmp.Compare(a.kernel, b.kernel), slices.Compare(a.local[:], b.local[:]))
}

type gate struct {
	gates   *Gates
	key     gateKey
	holders int // guarded by gates.mu
	// perBuild says that two builds of one program have different items: with its
	// cache turned off, PoCL takes a random name for a hash.
	perBuild bool

	mu    sync.Mutex
	item  item       // guarded by mu: the one in use
	stamp int64      // guarded by mu: gates.items at the latest launch
	users []gateUser // guarded by mu: the lanes that have used the item; the first brought it in
}

// An item is an entry of PoCL's list. It serves grids up to its width.
type item struct {
	program unique.Handle[[32]byte]
	build   *Kernel // nil, unless the gate is perBuild
	offset  bool
	width   int
}

type gateUser struct {
	lane *lane
	last uint64 // the number of the lane's latest launch through the gate
}

func (u gateUser) idle() bool { return u.lane.ended(u.last) }

// gate returns k's gate for a local size, with k locked.
func (k *Kernel) gate(gates *Gates, local *[3]int) *gate {
	for _, g := range k.gates {
		if sameSize(&g.key.local, local) {
			return g
		}
	}
	g := gates.hold(gateKey{k.code.Kernel, *local})
	k.gates = append(k.gates, g)
	return g
}

func (gs *Gates) hold(key gateKey) *gate {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	g := gs.all[key]
	if g == nil {
		if gs.all == nil {
			gs.all = map[gateKey]*gate{}
		}
		g = &gate{gates: gs, key: key, perBuild: config.DriverCacheOff()}
		gs.all[key] = g
	}
	g.holders++
	return g
}

func (g *gate) release() {
	g.gates.mu.Lock()
	defer g.gates.mu.Unlock()
	g.holders--
	if g.holders == 0 {
		delete(g.gates.all, g.key)
	}
}

// forget drops the lanes of s, which are idle.
func (gs *Gates) forget(s *Set) {
	gs.mu.Lock()
	all := slices.Collect(maps.Values(gs.all))
	gs.mu.Unlock()
	for _, g := range all {
		g.mu.Lock()
		g.users = slices.DeleteFunc(g.users, func(u gateUser) bool { return u.lane.set == s })
		g.mu.Unlock()
	}
}

// launch queues one range, after the launches that may not run beside it.
func (g *gate) launch(o *Op, k *Kernel, r *cl.Range, last bool) (number uint64, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	same, own := g.serves(k, r), -1
	if same {
		own = g.indexOf(o.lane)
	}
	switch {
	case !same:
		err = follow(o.lane, g.users)
	case own < 0 && len(g.users) > 0:
		err = follow(o.lane, g.users[:1]) // the item is there once that launch has run
	}
	if err != nil {
		return 0, err
	}
	if number, err = o.launchRange(k, r, last); err != nil {
		return 0, err
	}
	if !same {
		g.item = item{k.code.Program, g.build(k), r.HasOffset(), widest(r)}
		g.users = g.users[:0]
		g.gates.items.Add(1)
	}
	if own < 0 {
		g.users = append(g.users, gateUser{o.lane, number})
	} else {
		g.users[own].last = number
	}
	g.stamp = g.gates.items.Load()
	return number, nil
}

// serves reports whether PoCL is sure to take the item in use for a launch.
func (g *gate) serves(k *Kernel, r *cl.Range) bool {
	mayBeEvicted := g.gates.items.Load()-g.stamp >= itemsUntilEviction
	sameCode := g.item.program == k.code.Program && g.item.build == g.build(k)
	return !mayBeEvicted && sameCode && g.item.offset == r.HasOffset() && widest(r) <= g.item.width
}

func (g *gate) build(k *Kernel) *Kernel {
	if g.perBuild {
		return k
	}
	return nil
}

func (g *gate) indexOf(l *lane) int {
	for i := range g.users {
		if g.users[i].lane == l {
			return i
		}
	}
	return -1
}

// follow orders l after the users' launches. No event can cross from another
// context, so for those of other devices the host waits.
func follow(l *lane, users []gateUser) error {
	for _, u := range users {
		var err error
		switch {
		case u.lane == l || u.idle():
		case u.lane.set == l.set:
			err = l.join(u.lane)
		default:
			err = u.lane.await()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Binary reads the binary of a program with the given kernels. PoCL
// makes an item for each kernel then, with the local size that it requires, if any.
func (s *Set) Binary(h cl.Program, kernels []sig.Head) ([]byte, error) {
	s.gates.items.Add(int64(len(kernels)))
	var keys []gateKey
	for _, k := range kernels {
		if s.dev.Traits.OverlapAborts && k.WorkGroupSize[0] != 0 {
			keys = append(keys, gateKey{k.Name, k.WorkGroupSize})
		}
	}
	slices.SortFunc(keys, gateKey.compare)     // other programs may have the same kernels in another order
	for _, key := range slices.Compact(keys) { // a bundle may name a kernel twice
		g := s.gates.hold(key)
		defer g.release()
		g.mu.Lock()
		defer g.mu.Unlock()
		for _, u := range g.users {
			if u.idle() {
				continue
			}
			if err := u.lane.await(); err != nil {
				return nil, err
			}
		}
	}
	return h.Binary()
}
