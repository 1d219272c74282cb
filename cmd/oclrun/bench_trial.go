package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/call"
	"github.com/oclrun/oclrun/internal/exec"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/tune"
)

// workerCommand is the hidden command that reads a trial, and writes its verdict to a file.
const workerCommand = "bench-one-candidate"

// A trial is all that a process needs to check and time one candidate.
type trial struct {
	launch
	// Want holds the files that results must agree with, and Ignore the results that needn't agree.
	Want      map[string]string
	Ignore    []string
	Tolerance tune.Tolerance
	// Reference is the file for the first right candidate's results, or "" if no other follows.
	Reference    string
	HasReference bool
	// Timed holds the Twin of each candidate that has been timed.
	Timed []string
	Time  time.Duration
	Count int
	// CopyRate is the device's, or 0 if it is still to be measured.
	CopyRate float64
}

// A verdict is the end of a trial.
type verdict struct {
	Failed tune.Stage `json:"failed,omitempty"`
	Error  string     `json:"error,omitempty"`
	Device string     `json:"device,omitempty"`
	Global []int      `json:"global,omitempty"`
	Local  []int      `json:"local,omitempty"`
	Notes  []string   `json:"notes,omitempty"`
	// Bytes is what the kernel reads and writes, or 0 if that isn't proved. CopyRate is the GB/s of a copy on the device.
	Bytes        int64         `json:"bytes,omitempty"`
	CopyRate     float64       `json:"copy_gb_per_second,omitempty"`
	Measurements []tune.Result `json:"measurements,omitempty"`
	// NoStore says that the launch provably writes to no array, and IsReference that it has left its results for the others.
	NoStore     bool `json:"no_store,omitempty"`
	IsReference bool `json:"is_reference,omitempty"`
	// Twin is equal for candidates with the same code and launch, of which all but the first name that one in SameAs.
	Twin   string `json:"twin,omitempty"`
	SameAs string `json:"same_as,omitempty"`
}

func (v *verdict) fail(stage tune.Stage, why string) {
	v.Failed, v.Error, v.Measurements, v.Twin, v.SameAs, v.IsReference = stage, why, nil, "", "", false
}

func work(in io.Reader, path string) error {
	var t trial
	if err := json.NewDecoder(in).Decode(&t); err != nil {
		return err
	}
	go func() { // the input ends if bench is killed, and then nobody would end a candidate that hangs
		_, _ = io.Copy(io.Discard, in)
		os.Exit(1)
	}()
	var v verdict
	if stage, err := t.run(&v); err != nil {
		v.fail(stage, message(inShellTerms(err)))
	}
	data, err := json.Marshal(v)
	return errors.Join(err, os.WriteFile(path, data, 0o600))
}

// run fills v in. With an error it returns the stage that it had reached.
func (t *trial) run(v *verdict) (tune.Stage, error) {
	k, dev, err := t.build()
	if err != nil {
		return tune.Build, err
	}
	v.Device = dev.Info().Name
	reference, err := t.readReference(dev.Info())
	if err != nil {
		return tune.Check, err
	}
	c, err := t.arguments(k, dev.Info(), reference.Arrays)
	if err == nil {
		err = describeLaunch(c, v)
	}
	if err != nil {
		return tune.Launch, err
	}
	changed, restore := c.Save()
	if err := k.Run(c.Arguments()...); err != nil {
		return tune.Launch, err
	}
	if err := t.compare(c, reference, changed(), v); err != nil {
		return tune.Check, err
	}
	restore()
	return tune.Launch, t.measure(c, dev, v)
}

// arguments leaves out the values that are for other kernels.
// It makes no result shorter than its reference, so that a candidate can't pass by doing less.
func (t *trial) arguments(k *ocl.Kernel, dev device.Info, reference map[string]array.Parts) (*call.Call, error) {
	t.Random, t.AtLeast = true, map[string]int{}
	maps.DeleteFunc(t.Values, func(name, _ string) bool { return paramOf(k.Signature(), name) == nil })
	for name, r := range reference {
		t.AtLeast[name] = r.Len()
	}
	return call.New(k, dev, t.Request)
}

func describeLaunch(c *call.Call, v *verdict) error {
	p, err := c.Plan()
	if err != nil {
		return err
	}
	summary := p.Summary()
	v.Global, v.Local, v.Notes = summary.Global, summary.Local, c.Notes()
	v.Bytes, _ = p.Traffic()
	v.NoStore = !p.MayStore()
	v.Twin = (*exec.Handle)(c.Kernel).LaunchKey(p) // the arrays' content is the same for a whole contest
	return nil
}

func (t *trial) measure(c *call.Call, dev *device.Device, v *verdict) (err error) {
	for i := 0; i < t.Count && !slices.Contains(t.Timed, v.Twin); i++ {
		r, err := tune.Measure(context.Background(), c.Kernel, tune.Options{Bytes: float64(v.Bytes), Time: t.Time}, c.Arguments()...)
		if err != nil {
			return err
		}
		v.Measurements = append(v.Measurements, r)
	}
	if v.CopyRate = t.CopyRate; v.CopyRate == 0 {
		v.CopyRate, err = copyRate(dev)
	}
	return err
}
