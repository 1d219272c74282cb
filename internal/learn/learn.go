// Package learn chooses which point of a space to try next, from the costs of those that were tried.
//
// It fits a forest of randomized regression trees to the ranks of the costs, and picks the points that the trees find
// best or disagree on most. Trees suit kernels, whose times jump where a tile outgrows the registers or the local memory.
package learn

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// firstTrials are taken at random, for the forest to start from.
	firstTrials = 20
	// After those one trial in randomEvery still is, in case the forest has a region wrong.
	randomEvery = 8
	trees       = 24
	// maxRated bounds the points that one forest rates.
	maxRated = 4096
	// A forest serves until the trials have grown by 1/growth, so that all forests cost little more than the last few.
	growth = 32
)

// A Learner hands out each point of a space once. The same seed and costs give the same order.
type Learner struct {
	points  [][]float64
	random  *rand.Rand
	untried []int // shuffled; it may hold points that are taken by now
	taken   []bool
	handed  int
	trials  []trial
	queue   []int // the last forest's choices
}

type trial struct {
	point int
	cost  float64
}

// New returns a learner for points that have equally many coordinates. It begins with the first.
func New(points [][]float64, seed uint64) *Learner {
	l := &Learner{points: points, random: rand.New(rand.NewPCG(seed, 19)), taken: make([]bool, len(points)), queue: []int{0}}
	l.untried = l.random.Perm(len(points))
	return l
}

// Tell gives a point's cost, which is +Inf for a failure.
func (l *Learner) Tell(point int, cost float64) { l.trials = append(l.trials, trial{point, cost}) }

// Next returns a point that it hasn't returned before. There must be one.
func (l *Learner) Next() int {
	l.queue = slices.DeleteFunc(l.queue, func(i int) bool { return l.taken[i] })
	for l.taken[l.untried[0]] {
		l.untried = l.untried[1:]
	}
	next := l.untried[0]
	if l.handed == 0 || len(l.trials) >= firstTrials && l.handed%randomEvery != 0 {
		if len(l.queue) == 0 {
			l.queue = l.choose(1 + len(l.trials)/growth)
		}
		next = l.queue[0]
	}
	l.taken[next] = true
	l.handed++
	return next
}

// choose returns up to n untried points, the most promising first.
func (l *Learner) choose(n int) []int {
	forest, samples := make([]*tree, trees), l.samples()
	for i := range forest {
		forest[i] = grow(samples, l.random)
	}
	var rated []trial
	for _, point := range l.pool(max(maxRated, 4*n)) {
		var sum, squares float64
		for _, t := range forest {
			guess := t.guess(l.points[point])
			sum, squares = sum+guess, squares+guess*guess
		}
		mean := sum / trees
		rated = append(rated, trial{point, mean - math.Sqrt(max(squares/trees-mean*mean, 0))})
	}
	slices.SortStableFunc(rated, byCost)
	chosen := make([]int, min(n, len(rated)))
	for i := range chosen {
		chosen[i] = rated[i].point
	}
	return chosen
}

func byCost(a, b trial) int { return cmp.Compare(a.cost, b.cost) }

// samples returns the trials with the logarithms of their ranks, which make no more of a failure than of a slow
// success, and tell the best few well apart.
func (l *Learner) samples() []sample {
	slices.SortStableFunc(l.trials, byCost)
	samples := make([]sample, len(l.trials))
	for i, t := range l.trials {
		samples[i] = sample{l.points[t.point], math.Log(float64(i + 3))}
		if i > 0 && t.cost == l.trials[i-1].cost {
			samples[i].value = samples[i-1].value
		}
	}
	return samples
}

// pool returns up to n of the untried points, drawn anew each time, and at least one.
func (l *Learner) pool(n int) (points []int) {
	for i := 0; i < len(l.untried) && len(points) < n; i++ {
		other := i + l.random.IntN(len(l.untried)-i)
		l.untried[i], l.untried[other] = l.untried[other], l.untried[i]
		if !l.taken[l.untried[i]] {
			points = append(points, l.untried[i])
		}
	}
	return points
}

// Scaled returns the coordinate for a number, on which a doubling is one step. So are those from -1 to 0 and to 1.
func Scaled(n int) float64 {
	if n == 0 {
		return 0
	}
	return math.Copysign(1+math.Log2(math.Abs(float64(n))), float64(n))
}
