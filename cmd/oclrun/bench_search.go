package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/oclrun/oclrun/internal/learn"
	"github.com/oclrun/oclrun/internal/progress"
	"github.com/oclrun/oclrun/ocl/sigparse"
	"github.com/oclrun/oclrun/ocl/tune"
)

// A row is what became of one candidate.
type row struct {
	Name    string            `json:"name"`
	Kernel  string            `json:"kernel_name"`
	Defines map[string]string `json:"defines,omitempty"`
	Values  map[string]string `json:"values,omitempty"`
	verdict
	// Best says that no other candidate of its contest is faster, and that there are some.
	Best bool `json:"best,omitempty"`
	// Reference names the candidate whose results this one's were compared with.
	Reference string `json:"reference,omitempty"`

	contest int
	words   []string
}

// A search is the state of bench while it runs its candidates.
type search struct {
	*benchJob
	*space
	folder string
	bar    *progress.Bar
	// copyRates holds the devices' bandwidths by their selectors.
	copyRates map[string]float64
}

var errInterrupted = errors.New("interrupted")

// search returns the rows of all contests. After an interrupt it returns those that it has, with errInterrupted.
func (b *benchJob) search(sp *space) (rows []row, err error) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	s := &search{benchJob: b, space: sp, copyRates: map[string]float64{}, bar: progress.New(nil, "", 1)}
	if s.folder, err = os.MkdirTemp("", "oclrun-bench-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(s.folder)
	each := min(cmp.Or(b.trials, sp.candidates), sp.candidates)
	if total := sp.contests * each; total > 1 {
		s.bar = progress.New(os.Stderr, filepath.Base(b.File), total)
	}
	defer s.bar.Close()
	for contest := range sp.contests {
		rows = append(rows, s.hold(ctx, contest, each)...)
	}
	if ctx.Err() != nil {
		return rows, fmt.Errorf("%w after %d of %d candidates", errInterrupted, len(rows), sp.contests*each)
	}
	return rows, nil
}

// hold tries n of a contest's candidates: all in order, or those that a learner picks.
func (s *search) hold(ctx context.Context, contest, n int) (rows []row) {
	t, timed := s.trial, map[string]row{}
	t.Reference, t.Timed = filepath.Join(s.folder, "reference"+strconv.Itoa(contest)), nil
	defer os.Remove(t.Reference)
	if n == 1 {
		t.Reference = ""
	}
	learner := learn.New(s.points(), s.Seed)
	for i := range n {
		if n < s.candidates {
			i = learner.Next()
		}
		r := row{contest: contest}
		t.launch, r.words = s.candidate(s.launch, contest, i)
		t.CopyRate = s.copyRates[t.Device]
		r.Name, r.Kernel, r.Defines, r.Values = strings.Join(r.words, " "), t.Kernel, t.Defines, t.Values
		if r.verdict = s.tryApart(ctx, &t); ctx.Err() != nil {
			break
		}
		if t.HasReference && r.Failed != tune.Build {
			s.noteReference(&r, rows[slices.IndexFunc(rows, func(r row) bool { return r.IsReference })])
		}
		if twin, ok := timed[r.Twin]; ok {
			r.Measurements, r.SameAs = twin.Measurements, twin.Name
		} else if r.Failed == "" && r.Twin != "" {
			timed[r.Twin], t.Timed = r, append(t.Timed, r.Twin)
		}
		cost := math.Inf(1)
		if r.Failed == "" {
			s.copyRates[t.Device] = r.CopyRate
			if !r.NoStore {
				cost = float64(r.Measurements[0].Kernel.Median)
			}
		}
		t.HasReference = t.HasReference || r.IsReference
		learner.Tell(i, cost)
		r.Twin = ""
		rows = append(rows, r)
		s.bar.Step()
	}
	failStoreless(rows)
	markBest(rows)
	return rows
}

// failStoreless keeps a candidate from winning by doing nothing, unless none does more.
func failStoreless(rows []row) {
	if !slices.ContainsFunc(rows, func(r row) bool { return !r.NoStore }) {
		return
	}
	for i := range rows {
		if r := &rows[i]; r.Failed == "" && r.NoStore {
			r.fail(tune.Check, "it writes to no array")
			r.Notes = nil
		}
	}
}

func markBest(rows []row) {
	var best *row
	for i := range rows {
		if r := &rows[i]; r.Failed == "" && (best == nil || r.Measurements[0].Kernel.Median < best.Measurements[0].Kernel.Median) {
			best = r
		}
	}
	if best != nil && len(rows) > 1 {
		best.Best = true
	}
}

// noteReference tells r which candidate gave its reference, and if it differs from that, why it may be right all the same.
func (s *search) noteReference(r *row, first row) {
	if r.Reference = first.Name; r.Failed != tune.Check || len(s.Want) > 0 {
		return
	}
	r.Error += fmt.Sprintf("\nthe reference is what %s gave; if that is the wrong one, list it later or use -want", first.Name)
	for _, p := range s.kernel(r.Kernel).Params {
		if p.Type.Kind == sigparse.Pointer && p.Use.ReadOnly && !p.Use.Unused && paramOf(s.kernel(first.Kernel), p.Name) == nil {
			r.Error += fmt.Sprintf("\n%s has no parameter %s, and inputs go by their names", first.Kernel, p.Name)
		}
	}
}

// tryApart runs a trial in a process of its own.
func (s *search) tryApart(ctx context.Context, t *trial) (v verdict) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	path := filepath.Join(s.folder, "verdict")
	defer os.Remove(path)
	var said bytes.Buffer
	err := runWorker(ctx, t, path, &said)
	data, failure := os.ReadFile(path)
	switch {
	case failure == nil && json.Unmarshal(data, &v) == nil:
		return v
	case ctx.Err() != nil:
		return verdict{Failed: timedOut, Error: fmt.Sprintf("it hadn't ended after %v; -timeout sets that limit", s.timeout)}
	}
	firstLine, _, _ := strings.Cut(strings.TrimSpace(said.String()), "\n")
	return verdict{Failed: crashed, Error: strings.TrimSuffix(fmt.Sprintf("its process ended with %v: %s", cmp.Or(err, failure), firstLine), ": ")}
}

// runWorker keeps the worker's input open until it has ended. What the kernel prints is dropped.
func runWorker(ctx context.Context, t *trial, path string, stderr io.Writer) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	worker := exec.CommandContext(ctx, self, workerCommand, path)
	worker.Stderr, worker.WaitDelay = stderr, time.Second
	in, err := worker.StdinPipe()
	if err != nil {
		return err
	}
	if err := worker.Start(); err != nil {
		return err
	}
	sent := json.NewEncoder(in).Encode(t)
	return cmp.Or(worker.Wait(), sent)
}
