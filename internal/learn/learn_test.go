package learn

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// timedSpace returns what bench/space measured on a GPU.
func timedSpace(t *testing.T) (points [][]float64, costs []float64) {
	t.Helper()
	data, err := os.ReadFile("testdata/matmul-h200.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		fields := strings.Fields(line)
		var point []float64
		for _, field := range fields[:len(fields)-1] {
			n, err := strconv.Atoi(field)
			if err != nil {
				t.Fatal(err)
			}
			point = append(point, Scaled(n))
		}
		cost, err := strconv.ParseFloat(fields[len(fields)-1], 64)
		if err != nil { // it names the stage that failed
			cost = math.Inf(1)
		}
		points, costs = append(points, point), append(costs, cost)
	}
	return points, costs
}

// walk returns the first n points that a learner hands out.
func walk(points [][]float64, costs []float64, seed uint64, n int) (order []int) {
	l := New(points, seed)
	for range n {
		i := l.Next()
		l.Tell(i, costs[i])
		order = append(order, i)
	}
	return order
}

func TestATenthOfTheTrialsFindsANearlyBestProduct(t *testing.T) {
	points, costs := timedSpace(t)
	if len(points) < 2000 {
		t.Fatalf("the space has %d points", len(points))
	}
	// overBest returns the least cost of some points, over the least of all.
	overBest := func(order []int) float64 {
		least := math.Inf(1)
		for _, i := range order {
			least = min(least, costs[i])
		}
		return least / slices.Min(costs)
	}
	var learned, shuffled []float64
	for seed := range uint64(10) {
		learned = append(learned, overBest(walk(points, costs, seed, len(points)/10)))
		shuffled = append(shuffled, overBest(rand.New(rand.NewPCG(seed, 1)).Perm(len(points))[:len(points)/10]))
	}
	slices.Sort(learned)
	slices.Sort(shuffled)
	t.Logf("learned %.3f, shuffled %.3f", learned, shuffled)
	if learned[7] > 1.1 || learned[5] >= shuffled[5] {
		t.Error("it should come within 10% for 8 seeds of 10, and beat a random order")
	}
}

func TestEachPointComesOnceAndInTheSameOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][2]int{{1, 0}, {2, 1}, {40, 0}, {21, 3}, {300, 4}} {
		points, costs := make([][]float64, shape[0]), make([]float64, shape[0])
		for i := range points {
			for range shape[1] {
				points[i] = append(points[i], Scaled(r.IntN(5)-2))
			}
			costs[i] = []float64{0, 1, r.Float64(), math.Inf(1)}[r.IntN(4)]
		}
		order := walk(points, costs, 7, len(points))
		if order[0] != 0 || !slices.Equal(order, walk(points, costs, 7, len(points))) {
			t.Errorf("%v: the order %v doesn't begin with 0, or doesn't repeat", shape, order)
		}
		if slices.Sort(order); len(slices.Compact(order)) != len(points) {
			t.Errorf("%v: a point came twice", shape)
		}
	}
}
