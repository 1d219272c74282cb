package cluster

import (
	"testing"
	"time"
)

// simulate deals rows out by a simulated clock: each stream takes a part, and is free again when its device's
// speed says. It returns each device's rows, the seconds that all took, and the parts' sizes in order.
func simulate(rows int, gated bool, speeds ...float64) (done []int, end float64, sizes []int) {
	j := &job{changed: make(chan struct{}), rows: rows, waiting: []Range{{0, rows}}}
	for range speeds {
		j.workers = append(j.workers, &worker{member: &member{gated: gated}, division: &division{grain: 1}, fewest: 64, most: rows})
	}
	free, parts := make([]float64, streams*len(speeds)), make([]*part, streams*len(speeds))
	done = make([]int, len(speeds))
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
		end, sizes = max(end, free[s]), append(sizes, parts[s].len())
	}
	return done, end, sizes
}

func TestFasterDevicesTakeMore(t *testing.T) {
	const rows = 1_000_000
	for _, gated := range []bool{false, true} {
		done, end, _ := simulate(rows, gated, 1e5, 3e5, 2e4)
		if ideal := rows / 4.2e5; end > 1.05*ideal || done[1] < 2*done[0] || done[0] < 3*done[2] {
			t.Errorf("gated %t: the devices did %v rows in %.2f s; the ideal is %.2f s", gated, done, end, ideal)
		}
	}
}

func TestGatedDevicesSeldomRunAlone(t *testing.T) {
	const rows = 1_000_000
	for _, speed := range []float64{1e4, 1e6, 1e7} {
		_, end, sizes := simulate(rows, true, speed, speed)
		largest, alone := 0, 0.0
		for _, size := range sizes {
			if size > largest {
				largest = size
				alone += float64(size) / speed
			}
		}
		if alone > end/20 || len(sizes) > 300 {
			t.Errorf("at %g rows a second, %.3f of %.3f s go to the largest parts so far; there are %d parts", speed, alone, end, len(sizes))
		}
	}
}
