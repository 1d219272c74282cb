package queue

import (
	"sync"
	"time"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/rt/core"
	"github.com/oclrun/oclrun/internal/trace"
)

// A timeline is a device's place in the trace. The device's clock is tied to the
// host's only once, so that its commands keep the order and the distances that they had.
type timeline struct {
	named sync.Once
	name  string

	tied sync.Once
	tie  instant
}

// An instant is one moment by two clocks.
type instant struct {
	host   time.Time
	device uint64 // in nanoseconds
}

// hostTime returns the host's time at another reading of the device's clock.
func (i instant) hostTime(device uint64) time.Time {
	return i.host.Add(time.Duration(device - i.device))
}

// deviceName returns what the device's tracks begin with.
func (t *timeline) deviceName(dev *core.Device) string {
	t.named.Do(func() { t.name = trace.Distinct(dev.Info.Name) })
	return t.name
}

// hostStart returns when a command that has ended began, by the host's clock.
func (t *timeline) hostStart(dev *core.Device, start, end uint64) time.Time {
	t.tied.Do(func() { t.tie = tieClocks(dev, end) })
	return t.tie.hostTime(start)
}

// tieClocks reads both clocks at nearly the same moment. The host hears of a command's end only
// later, so it keeps the reading with the least delay: of some markers', or of the end that is given.
func tieClocks(dev *core.Device, ended uint64) instant {
	const markers = 4
	best := instant{time.Now(), ended}
	idle, err := dev.Context.NewQueue(dev.ID, cl.QueueProfiling)
	if err != nil {
		return best
	}
	defer idle.Release()
	for range markers {
		next, err := timeMarker(idle)
		if err == nil && next.device > ended && next.host.Before(best.hostTime(next.device)) {
			best = next
		}
	}
	return best
}

// timeMarker returns the end of a marker. Its device time is 0 on a driver that doesn't time markers.
func timeMarker(q cl.Queue) (instant, error) {
	marker, err := q.Marker()
	if err != nil {
		return instant{}, err
	}
	defer marker.Release()
	if err := marker.Wait(); err != nil {
		return instant{}, err
	}
	now := time.Now()
	_, end, err := marker.Span()
	return instant{now, end}, err
}
