package trace

import (
	"testing"
	"time"
)

func TestATrackTakesOnlyFreeIntervals(t *testing.T) {
	var track track
	for _, step := range []struct {
		interval
		free bool
	}{
		{interval{10, 20}, true}, {interval{40, 50}, true}, {interval{20, 30}, true}, {interval{0, 10}, true},
		{interval{10, 20}, false}, {interval{12, 13}, false}, {interval{29, 35}, false}, {interval{35, 41}, false},
		{interval{35, 60}, false}, {interval{45, 45}, false}, {interval{35, 35}, true}, {interval{35, 40}, true},
	} {
		if got := track.claim(step.interval); got != step.free {
			t.Errorf("claiming %v gave %t", step.interval, got)
		}
	}
}

func TestALongTrackForgetsOnlyItsOldGaps(t *testing.T) {
	const end = 6 * remembered
	var track track
	for at := time.Duration(0); at < end; at += 2 {
		if !track.claim(interval{at, at + 1}) || len(track.taken) > remembered {
			t.Fatalf("at %d the track has %d intervals", at, len(track.taken))
		}
	}
	for at := time.Duration(0); at < end; at += 2 {
		if track.claim(interval{at, at + 1}) {
			t.Fatalf("%d was taken twice", at)
		}
	}
	if !track.claim(interval{end - 3, end - 2}) {
		t.Error("a recent gap was refused")
	}
}
