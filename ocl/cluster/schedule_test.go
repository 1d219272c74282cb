package cluster

import (
	"testing"
	"time"
)

// The clock is simulated: each stream takes a part, and is free again when its device's speed says.
func TestFasterDevicesTakeMore(t *testing.T) {
	const rows = 1_000_000
	speeds := []float64{1e5, 3e5, 2e4}
	j := &job{changed: make(chan struct{}), rows: rows, waiting: []Range{{0, rows}}}
	for range speeds {
		j.workers = append(j.workers, &worker{member: &member{}, division: &division{grain: 1}, fewest: 64, most: rows})
	}
	free, parts := make([]float64, streams*len(speeds)), make([]*part, streams*len(speeds))
	done, end := make([]int, len(speeds)), 0.0
	for len(j.waiting) > 0 {
		s := 0
		for i := range free {
			if free[i] < free[s] {
				s = i
			}
		}
		w, speed := j.workers[s/streams], speeds[s/streams]/streams
		if p := parts[s]; p != nil {
			j.claim(w, p, time.Duration(float64(p.len())/speed*1e9))
		}
		parts[s] = j.cut(w)
		done[s/streams] += parts[s].len()
		free[s] += float64(parts[s].len()) / speed
		end = max(end, free[s])
	}
	if ideal := rows / 4.2e5; end > 1.05*ideal || done[1] < 2*done[0] || done[0] < 3*done[2] {
		t.Errorf("the devices did %v rows in %.2f s; the ideal is %.2f s", done, end, ideal)
	}
}
