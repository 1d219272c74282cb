package main

import (
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/call"
	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/tune"
)

// A reference is what a candidate's results must agree with.
type reference struct {
	Arrays map[string]array.Parts
	// Unwritten names the arrays that must stay as they are.
	Unwritten []string
}

func (t *trial) readReference(dev device.Info) (*reference, error) {
	r := &reference{Arrays: map[string]array.Parts{}}
	if t.HasReference {
		file, err := os.Open(t.Reference)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if err := gob.NewDecoder(file).Decode(r); err != nil {
			return nil, err
		}
	}
	for name, path := range t.Want {
		numbers, err := call.ReadFile(path, dev.GlobalMemory)
		if err != nil {
			return nil, err
		}
		r.Arrays[name] = array.Parts{numbers}
	}
	return r, nil
}

// check compares the results of a launch, which changed some arrays.
func (r *reference) check(c *call.Call, changed []string, tolerance tune.Tolerance) error {
	for _, name := range slices.Sorted(maps.Keys(r.Arrays)) {
		a, err := c.Array(name)
		if err != nil {
			return fmt.Errorf("%w, which the reference has", err)
		}
		if err := array.Agree(a.Parts(), r.Arrays[name], tolerance); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	for _, name := range changed {
		if slices.Contains(r.Unwritten, name) {
			return fmt.Errorf("it changes %s, which the reference leaves alone; if that is scratch memory, -ignore %[1]s", name)
		}
	}
	return nil
}

// isExempt reports whether an array needn't agree with the first candidate's.
func (t *trial) isExempt(name string) bool {
	return t.Want[name] != "" || slices.Contains(t.Ignore, name)
}

// writeReference leaves a launch's results for the later candidates. It refuses those that a right one can't agree with.
func (t *trial) writeReference(c *call.Call) error {
	r := reference{map[string]array.Parts{}, slices.DeleteFunc(c.Unwritten(), t.isExempt)}
	for _, a := range c.Results() {
		if t.isExempt(a.Name) {
			continue
		}
		if r.Arrays[a.Name] = a.Parts(); r.Arrays[a.Name].IsAllNaN() {
			return fmt.Errorf("%s holds only NaN, so it can't be the reference; give other inputs, or -ignore %[1]s", a.Name)
		}
	}
	file, err := os.Create(t.Reference)
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(file).Encode(r), file.Close())
}

// compare checks the results. The first candidate that passes and has a store leaves its own for the others.
func (t *trial) compare(c *call.Call, r *reference, changed []string, v *verdict) error {
	v.NoStore = v.NoStore && len(changed) == 0
	if err := r.check(c, changed, t.Tolerance); err != nil || t.HasReference || t.Reference == "" {
		return err
	}
	if v.NoStore {
		v.Notes = append(v.Notes, "it writes to no array, so no result was compared")
		return nil
	}
	if len(changed) == 0 && len(t.Want) == 0 {
		v.Notes = append(v.Notes, "it is the reference, but changes no array, so a kernel that does nothing would agree; give other inputs")
	}
	v.IsReference = true
	return t.writeReference(c)
}
