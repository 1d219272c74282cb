package cl

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestCallsOfTheDriverAreBounded(t *testing.T) {
	var inside, total atomic.Int32
	resume := make(chan struct{})
	Cover(func(Func, []uintptr) uintptr {
		if inside.Add(1) > maxCallers {
			t.Error("too many calls at once")
		}
		<-resume
		inside.Add(-1)
		total.Add(1)
		return 0
	})
	defer Cover(nil)
	var wg sync.WaitGroup
	const calls = 4 * maxCallers
	for range calls {
		wg.Go(func() { Call(FnFlush, nil) })
	}
	for callers.inside.Load() < calls || inside.Load() < maxCallers {
		time.Sleep(time.Millisecond)
	}
	close(resume)
	wg.Wait()
	if total.Load() != calls || callers.inside.Load() != 0 {
		t.Errorf("%d calls were made, and %d are left", total.Load(), callers.inside.Load())
	}
}
