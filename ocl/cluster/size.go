package cluster

import (
	"math/bits"
	"slices"
	"time"
)

// partSize returns the rows of w's next part. Parts grow while a device's speed is being
// learnt, and shrink towards the end, so that all devices finish together.
func (j *job) partSize(w *worker) int {
	size, grain := j.firstSize(w), w.division.grain
	if w.rate > 0 {
		size = j.sizeBySpeed(w)
	}
	size = min(size, w.most)
	if j.stallsOthers(w) {
		size = j.steadySize(w, size)
	}
	// Whole work-groups spare the launch a tail.
	if step := grain * 256; size >= 4*step {
		size -= size % step
	}
	return max(size-size%grain, grain)
}

// firstSize is for a device whose speed isn't known.
func (j *job) firstSize(w *worker) int {
	if w.info.Type == "cpu" && slices.ContainsFunc(j.workers, func(o *worker) bool { return o.info.Type == "gpu" }) {
		return w.fewest
	}
	return max(w.fewest, j.rows/(64*len(j.workers)))
}

// sizeBySpeed returns a piece of w's share of the rows that wait.
func (j *job) sizeBySpeed(w *worker) int {
	remaining, share := 0, j.share(w)
	for _, r := range j.waiting {
		remaining += r.len()
	}
	want := float64(remaining) * share / (streams + 1)
	if share > 0.9 { // the others can't help much
		want = float64(remaining)
	}
	want = max(want, w.rate*shortestPart.Seconds())
	if j.timeout > 0 {
		want = min(want, w.rate*j.timeout.Seconds()/8)
	}
	return max(w.fewest, int(min(want, float64(8*w.largest))))
}

// stallsOthers reports whether a part of w's that is larger than any before has to run alone, while other devices wait.
func (j *job) stallsOthers(w *worker) bool {
	return w.gated && slices.ContainsFunc(j.workers, func(o *worker) bool { return o != w && o.gated && o.err == nil })
}

// steadySize lowers a size to a power of two of grains, so that a new largest is
// rare, and lets it pass the first size only while a part is short, so that the wait is.
func (j *job) steadySize(w *worker, size int) int {
	short := int(w.rate * 2 * shortestPart.Seconds())
	size = min(size, max(j.firstSize(w), short))
	grains := max(size/w.division.grain, 1)
	return w.division.grain << (bits.Len(uint(grains)) - 1)
}

// share returns w's fraction of the speed of all the devices.
func (j *job) share(w *worker) float64 {
	var total float64
	for _, other := range j.workers {
		rate := other.rate
		if rate == 0 { // at most as fast as w, and as its unfinished part allows
			rate = w.rate
			for _, p := range j.running {
				if p.runners[0] == other {
					rate = min(rate, float64(p.len())/time.Since(p.since).Seconds())
				}
			}
		}
		if other.err == nil {
			total += rate
		}
	}
	return w.rate / total
}
