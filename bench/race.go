package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"
)

var (
	errAbsent = errors.New("absent")
	errWrong  = errors.New("the result is wrong")
)

// An entrant does some work a number of times, checks the result, and returns the seconds for one.
type entrant struct {
	name string
	run  func(repeats int) (float64, error)
}

// timed makes an entrant of a step, with what comes before and after the clock.
func timed(name string, reset, step, finish, check func() error) entrant {
	return entrant{name, func(repeats int) (float64, error) {
		// One step off the clock takes the device back from the previous entrant.
		err := errors.Join(step(), finish(), reset())
		start := time.Now()
		for i := 0; i < repeats && err == nil; i++ {
			err = step()
		}
		if err = errors.Join(err, finish()); err != nil {
			return 0, err
		}
		return time.Since(start).Seconds() / float64(repeats), check()
	}}
}

func nothing() error { return nil }

// times holds each entrant's seconds, round by round. An absent one has none.
type times map[string][]float64

// speeds returns how many times as fast one entrant was as another, round by round.
func (t times) speeds(ours, other string) []float64 {
	ratios := make([]float64, len(t[ours]))
	for i := range ratios {
		ratios[i] = t[other][i] / t[ours][i]
	}
	return ratios
}

// race lets the entrants take turns, so that they all meet the same noise.
func race(rounds int, entrants ...entrant) (times, error) {
	return raceInBatches(0.05, rounds, entrants...)
}

// raceInBatches is race with turns of some seconds.
func raceInBatches(batch float64, rounds int, entrants ...entrant) (times, error) {
	debug.FreeOSMemory() // or Go would return the previous race's memory during this one
	t, repeats := times{}, map[string]int{}
	for round := -2; round < rounds; round++ { // one to warm up, one to size the batch
		for i := range entrants {
			e := entrants[(i+round+2)%len(entrants)]
			seconds, err := e.run(max(repeats[e.name], 1))
			switch {
			case errors.Is(err, errAbsent):
				delete(t, e.name) // it may have died after some rounds
			case err != nil:
				return nil, fmt.Errorf("%s: %w", e.name, err)
			case round >= 0:
				t[e.name] = append(t[e.name], seconds)
				fallthrough
			case round == -1:
				repeats[e.name] = int(batch / seconds)
			}
		}
	}
	return t, nil
}

func median(x []float64) float64 {
	x = slices.Sorted(slices.Values(x))
	return (x[len(x)/2] + x[(len(x)-1)/2]) / 2
}

// fastest returns the name with the lowest median.
func (t times) fastest(names ...string) string {
	best := names[0]
	for _, name := range names {
		if t[name] != nil && (t[best] == nil || median(t[name]) < median(t[best])) {
			best = name
		}
	}
	return best
}
