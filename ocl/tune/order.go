package tune

import (
	"maps"
	"math"
	"slices"

	"github.com/oclrun/oclrun/internal/learn"
)

// A Strategy is the order in which a search takes its candidates. Each begins with the first, as a baseline.
type Strategy uint8

// The strategies.
const (
	// Shuffled is a random order, so that a limit cuts off a fair sample.
	Shuffled Strategy = iota
	// Learning predicts the times of candidates from the trials so far, and takes the promising ones first. It is for
	// spaces that are too large to try, with a Budget or MaxTrials.
	Learning
)

// An order hands out each candidate's index once, and is told its time.
type order interface {
	Next() int
	Tell(index int, cost float64)
}

// asListed is the order of Space.candidates, which has shuffled them.
type asListed int

func (n *asListed) Next() int       { *n++; return int(*n) - 1 }
func (*asListed) Tell(int, float64) {}

func (s *Space) order(candidates []Candidate) order {
	if s.Strategy != Learning {
		return new(asListed)
	}
	return learn.New(s.points(candidates), s.Seed)
}

// points returns each candidate's coordinates. Sizes are on a scale of logarithms, and other choices count by their
// places in their lists. What all candidates share is left out.
func (s *Space) points(candidates []Candidate) [][]float64 {
	points := make([][]float64, len(candidates))
	add := func(coordinate func(Candidate) float64) {
		first := coordinate(candidates[0])
		if slices.ContainsFunc(candidates, func(c Candidate) bool { return coordinate(c) != first }) {
			for i, c := range candidates {
				points[i] = append(points[i], coordinate(c))
			}
		}
	}
	add(func(c Candidate) float64 { return float64(s.variant(c.Variant)) })
	for _, name := range slices.Sorted(maps.Keys(s.Defines)) {
		add(func(c Candidate) float64 { return learn.Scaled(c.Defines[name]) })
	}
	for _, name := range slices.Sorted(maps.Keys(s.Values)) {
		places := map[any]float64{}
		for i, v := range s.Values[name] {
			places[v] = float64(i)
		}
		add(func(c Candidate) float64 { return places[c.Values[name]] })
	}
	for d := range 3 {
		add(func(c Candidate) float64 { return learn.Scaled(slices.Concat(c.Local, []int{1, 1, 1})[d]) })
	}
	return points
}

// cost returns what a strategy is told of a trial.
func (t Trial) cost() float64 {
	if t.Failed != "" {
		return math.Inf(1)
	}
	return float64(t.Result.Kernel.Median)
}
