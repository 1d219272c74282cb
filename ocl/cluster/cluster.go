// Package cluster runs one launch over many devices, which PoCL-Remote can put
// on other machines.
//
//	g, err := cluster.Open("")
//	err = g.Run(src, cluster.Split(a), cluster.Split(b), cluster.Split(c))
//
// Faster devices take more parts, data larger than any device streams through,
// and the parts of a device that fails are run again on the others.
// docs/cluster.md gives the rules.
package cluster

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/device"
)

// DefaultTimeout is how long a device may take over one step unless SetTimeout says otherwise.
const DefaultTimeout = 5 * time.Minute

// Split marks a slice, or a matrix by rows, of which each device gets its own
// parts. The kernel indexes a part from 0. It combines with ocl.In, ocl.Out and
// ocl.Convert in any order.
func Split(v any) any { return plan.Split{Value: v} }

// Halo is Split for a read-only input that has n more rows at each end than the
// other split arguments, and so has each of its parts: a stencil finds the
// neighbours of element i from index i to i + 2n.
//
// A kernel that certainly leaves its part is refused. Where that can't be told,
// the caller answers for it, unlike with Split. So Halo(v, 0), which may be
// written to, serves for an index that can't be proved.
func Halo(v any, n int) any { return plan.Split{Value: v, Halo: n, Vouched: true} }

// Start stands for an integer: what to add to an id of the dimension that is
// cut, to get that id in the whole launch. For a slice it is the part's first index.
func Start() any { return plan.Start }

// Len stands for an integer: the part's global size in the dimension that is cut.
func Len() any { return plan.Length }

type along int

// Along says which dimension of the global size counts the rows. It is needed
// if their sizes don't tell, and to split flat slices by rows.
func Along(dimension int) any { return along(dimension) }

// A Group is a set of devices. Calls of Run take turns.
type Group struct {
	members []*member
	running sync.Mutex

	mu      sync.Mutex
	timeout time.Duration
	shares  []int
	closed  bool
}

type member struct {
	dev  *ocl.Device
	info ocl.DeviceInfo
	// gated says that launches of different sizes may have to take turns, even with those of other devices.
	gated bool
	// busy is full while the device works on a job, which may outlast its Run.
	busy   chan struct{}
	failed atomic.Bool
}

// Open opens every device that a selector matches; "" is all of them.
func Open(selector string) (*Group, error) {
	infos, err := device.List(selector)
	if err != nil {
		return nil, err
	}
	var devices []*ocl.Device
	for _, info := range infos {
		dev, err := ocl.Open(strconv.Itoa(info.Index))
		if err != nil {
			return nil, err
		}
		defer dev.Close()
		devices = append(devices, dev)
	}
	return New(devices...)
}

// New makes a group of devices that are open, such as those of Device.Partition
// or those with a MemoryLimit. The group has handles of its own.
func New(devices ...*ocl.Device) (*Group, error) {
	if len(devices) == 0 {
		return nil, fmt.Errorf("ocl: cluster: %w was given", ocl.ErrNoDevice)
	}
	g := &Group{timeout: DefaultTimeout, shares: make([]int, len(devices))}
	for _, dev := range devices {
		d, err := (*rt.Handle)(dev).Acquire()
		if err != nil {
			return nil, errors.Join(fmt.Errorf("ocl: cluster: %w", err), g.Close())
		}
		g.members = append(g.members, &member{
			dev: (*ocl.Device)(rt.NewHandle(d)), info: dev.Info(), gated: d.Traits.OverlapAborts, busy: make(chan struct{}, 1),
		})
	}
	return g, nil
}

// Devices describes the group's devices.
func (g *Group) Devices() []ocl.DeviceInfo {
	if g == nil {
		return nil
	}
	var infos []ocl.DeviceInfo
	for _, m := range g.members {
		infos = append(infos, m.dev.Info())
	}
	return infos
}

// Shares returns how many rows each device did in the latest Run.
func (g *Group) Shares() []int {
	if g == nil {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.shares)
}

// SetTimeout sets how long a device may take to build, to receive the shared
// inputs or to do one part, before a Run goes on without it. Zero is no limit.
func (g *Group) SetTimeout(limit time.Duration) {
	if g == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.timeout = limit
}

// Run runs source's only kernel over the devices, and waits for its results.
// Arguments and options are those of ocl.Run, with Split around every array
// that receives results. A GlobalSize is that of the whole launch.
//
// If no device is left before the end, the error is an *IncompleteError.
func (g *Group) Run(source string, args ...any) error {
	if g == nil || g.members == nil {
		return errors.New("ocl: cluster: the group is nil; pass one from Open or New")
	}
	g.running.Lock()
	defer g.running.Unlock()
	g.mu.Lock()
	timeout, closed := g.timeout, g.closed
	g.mu.Unlock()
	if closed {
		return fmt.Errorf("ocl: cluster: %w", core.ErrClosed)
	}
	r, err := newRequest(source, args)
	if err != nil {
		return err
	}
	shares, err := runJob(g.members, r, timeout)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.shares = shares
	return err
}

// Close waits for a Run in progress, and gives up the devices.
func (g *Group) Close() error {
	if g == nil {
		return nil
	}
	g.running.Lock()
	defer g.running.Unlock()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
	for _, m := range g.members {
		if m.failed.Load() {
			go m.dev.Close() // freeing a device waits for it, and this one may never answer
		} else {
			m.dev.Close()
		}
	}
	return nil
}

// A Range is the rows from Start up to End.
type Range struct{ Start, End int }

// An IncompleteError says that a Run ended early. It is used as *IncompleteError.
type IncompleteError struct {
	// Done lists, in order, the rows that hold their results. All others are unchanged.
	Done []Range
	// Rows counts all rows. If no device got as far as reading the kernel, it is
	// the length of the first split slice, or the rows of that matrix, halos aside.
	Rows int

	cause error
}

func (e *IncompleteError) Error() string {
	if len(e.Done) == 0 {
		return fmt.Sprintf("ocl: cluster: of %d rows, none is done: %v", e.Rows, e.cause)
	}
	return fmt.Sprintf("ocl: cluster: of %d rows, only the ranges %v are done: %v", e.Rows, e.Done, e.cause)
}

// Unwrap returns the devices' errors.
func (e *IncompleteError) Unwrap() error { return e.cause }
