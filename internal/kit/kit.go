// Package kit is for the packages that bring kernels of their own, as ocl/linalg
// does. Such a package has no Close, yet wants its programs and its scratch
// memory on each device to outlive a call. It keeps them in a State.
package kit

import (
	"fmt"
	"sync"
	"time"

	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/core"
)

// Linger is how long a State outlives its last call, and so holds its device.
// Starting again is cheap: the programs stay in the device's cache, and the
// scratch memory in its pool.
const Linger = time.Second

// A State is what a package keeps on one device. There is one of each type,
// which goroutines share, so it needs its own lock.
type State interface {
	// Close gives up all that it holds, and last the device's handle.
	Close()
}

// A keeper holds a device's State of one type while it is in use.
type keeper[S State] struct {
	mu    sync.Mutex
	state *S          // guarded by mu; nil while there is none
	users int         // guarded by mu
	idle  *time.Timer // guarded by mu
}

func of[S State](d *rt.Device) *keeper[S] {
	return core.Slot(&d.Slots, func() *keeper[S] { return new(keeper[S]) })
}

// Enter returns d's state, which stays open until Leave. If there is none, open
// makes it of a handle that it takes over. open must not call the driver.
func Enter[S State](d *rt.Device, open func(*rt.Handle) S) (state S, err error) {
	k := of[S](d)
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.state == nil {
		if !d.Acquire() {
			return state, fmt.Errorf("device %s: %w", d.Info.Name, core.ErrClosed)
		}
		k.state = new(open(rt.NewHandle(d)))
	}
	k.users++
	return *k.state, nil
}

// Leave undoes Enter.
func Leave[S State](d *rt.Device) {
	k := of[S](d)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.users--
	switch {
	case k.users > 0:
	case k.idle == nil:
		k.idle = time.AfterFunc(Linger, k.expire)
	default:
		k.idle.Reset(Linger)
	}
}

func (k *keeper[S]) expire() {
	var unused *S
	k.mu.Lock()
	if k.users == 0 {
		unused, k.state = k.state, nil
	}
	k.mu.Unlock()
	if unused != nil {
		(*unused).Close()
	}
}
