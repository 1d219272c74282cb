package learn

import (
	"math"
	"math/rand/v2"
)

// A sample is a point with the value that a tree should give for it.
type sample struct {
	point []float64
	value float64
}

// A tree is a leaf with a value, or sends each point to one of two trees.
type tree struct {
	value        float64
	cut          cut
	below, above *tree
}

// A cut compares the sum of two coordinates, which may be the same one, with a limit. Where those are logarithms of
// sizes, that is a limit on an area.
type cut struct {
	first, second int
	limit         float64
}

func (c cut) sum(point []float64) float64  { return point[c.first] + point[c.second] }
func (c cut) isBelow(point []float64) bool { return c.sum(point) <= c.limit }

func (t *tree) guess(point []float64) float64 {
	for t.below != nil {
		if t.cut.isBelow(point) {
			t = t.below
		} else {
			t = t.above
		}
	}
	return t.value
}

// cutsTried is how many random cuts compete at each node.
const cutsTried = 8

// grow returns a tree for some samples, which it reorders.
func grow(samples []sample, random *rand.Rand) *tree {
	t, total := &tree{}, 0.0
	for _, s := range samples {
		total += s.value
	}
	t.value = total / float64(len(samples))
	most := 0.0
	for i := 0; i < cutsTried && len(samples) > 1 && len(samples[0].point) > 0; i++ {
		c := randomCut(samples, random)
		if gain := gainOf(c, samples, t.value); gain > most {
			most, t.cut = gain, c
		}
	}
	if most < 1e-9 {
		return t
	}
	n := 0
	for i, s := range samples {
		if t.cut.isBelow(s.point) {
			samples[n], samples[i] = s, samples[n]
			n++
		}
	}
	t.below, t.above = grow(samples[:n], random), grow(samples[n:], random)
	return t
}

func randomCut(samples []sample, random *rand.Rand) cut {
	dims := len(samples[0].point)
	c := cut{first: random.IntN(dims), second: random.IntN(dims)}
	if random.IntN(2) == 0 {
		c.second = c.first
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, s := range samples {
		low, high = min(low, c.sum(s.point)), max(high, c.sum(s.point))
	}
	c.limit = low + (high-low)*random.Float64()
	return c
}

// gainOf returns by how much a cut lessens the samples' squared distances from their mean.
func gainOf(c cut, samples []sample, mean float64) float64 {
	var below, excess float64
	for _, s := range samples {
		if c.isBelow(s.point) {
			below, excess = below+1, excess+s.value-mean
		}
	}
	above := float64(len(samples)) - below
	if below == 0 || above == 0 {
		return 0
	}
	return excess * excess * (1/below + 1/above)
}
