package trace_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oclrun/oclrun/internal/driver"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/internal/trace"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

type slice struct {
	category   string
	start, end time.Duration
}

// readTracks returns the trace's slices, in order, by the names of their tracks.
func readTracks(t *testing.T) map[string][]slice {
	var events []struct {
		Cat, Ph string
		Ts, Dur float64
		Tid     int
		Args    struct{ Name string }
	}
	ot.Check(t, json.Unmarshal(ot.Must(os.ReadFile(os.Getenv("OCL_TRACE"))), &events))
	names, tracks := map[int]string{}, map[string][]slice{}
	for _, e := range events {
		if e.Ph == "M" {
			names[e.Tid] = e.Args.Name
			continue
		}
		start, length := time.Duration(math.Round(1e3*e.Ts)), time.Duration(math.Round(1e3*e.Dur))
		tracks[names[e.Tid]] = append(tracks[names[e.Tid]], slice{e.Cat, start, start + length})
	}
	for _, track := range tracks {
		slices.SortFunc(track, func(a, b slice) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) })
	}
	return tracks
}

// workInEveryWay builds a program, and makes four calls a round: two that it doesn't wait for, and two on slices.
func workInEveryWay(dev *ocl.Device, id, rounds, large int) error {
	p, err1 := ocl.Build(sample.MulSource, ocl.On(dev), ocl.Define("ID", id%2))
	x, err2 := buffers.New[float32](dev, 1024)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	defer p.Close()
	defer x.Close()
	k, a, wide := ot.Must(p.Kernel("mul")), sample.Ramp(1024), make([]float64, large)
	for range rounds {
		started, err := k.Start(a, a, make([]float32, len(a)))
		if err != nil {
			return err
		}
		staged := ocl.Convert(wide)
		if err := errors.Join(k.Enqueue(x, x, x), k.Enqueue(x, x, x), k.Run(staged, staged, staged), started.Wait(context.Background())); err != nil {
			return err
		}
	}
	return dev.Finish()
}

func TestNoTwoSlicesOfATrackOverlap(t *testing.T) {
	ot.WithoutChecks(t)
	if !ot.Isolate(t, "OCL_TRACE="+filepath.Join(t.TempDir(), "trace.json")) {
		return
	}
	goroutines, rounds := 24, 8 // more for each device than it has lanes
	if ot.Traits(t).Simulator {
		goroutines, rounds = 4, 1
	}
	devices := []*ocl.Device{ot.Forced(t, ot.Staged), ot.Forced(t, ot.Copied)} // of one name
	began := time.Now()
	var wg sync.WaitGroup
	for id := range goroutines {
		wg.Go(func() {
			if err := workInEveryWay(devices[id%2], id/2, rounds, driver.StageFrom/4); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	trace.Span("test", "test", "all", began, time.Since(began))

	tracks := readTracks(t)
	all, kernels, staged := tracks["test"][0], 0, 0
	const slack = 50 * time.Millisecond // for the tie of the clocks, on a busy machine
	for name, track := range tracks {
		if strings.Contains(name, ": queue") && strings.HasSuffix(name, ")") {
			t.Errorf("the commands of an in-order queue needed the track %s", name)
		}
		if strings.Contains(name, ": staging") {
			staged += len(track)
		}
		for i, s := range track {
			if i > 0 && s.start < track[i-1].end {
				t.Fatalf("on %s, %v overlaps %v", name, s, track[i-1])
			}
			if s.start < all.start-slack || s.end > all.end+slack {
				t.Fatalf("on %s, %v lies outside %v", name, s, all)
			}
			if s.category == "kernel" {
				kernels++
			}
		}
	}
	if calls := goroutines * rounds; kernels != 4*calls || staged != 2*calls {
		t.Errorf("the trace has %d kernels and %d staged copies, want %d and %d", kernels, staged, 4*calls, 2*calls)
	}
	if second := fmt.Sprintf("%s #2: queue 8", devices[1].Info().Name); tracks[second] == nil {
		t.Errorf("there is no track %s", second)
	}
}
