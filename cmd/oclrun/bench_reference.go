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
)

// readReference returns the arrays that the results must agree with.
func (t *trial) readReference(dev device.Info) (map[string]array.Parts, error) {
	reference := map[string]array.Parts{}
	if t.HasReference {
		file, err := os.Open(t.Reference)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if err := gob.NewDecoder(file).Decode(&reference); err != nil {
			return nil, err
		}
	}
	for name, path := range t.Want {
		numbers, err := call.ReadFile(path, dev.GlobalMemory)
		if err != nil {
			return nil, err
		}
		reference[name] = array.Parts{numbers}
	}
	return reference, nil
}

// compare checks the results. The first candidate that passes leaves its own for the others.
func (t *trial) compare(c *call.Call, reference map[string]array.Parts, changed bool) error {
	for _, name := range slices.Sorted(maps.Keys(reference)) {
		a, err := c.Array(name)
		if err != nil {
			return fmt.Errorf("%w, which the reference has", err)
		}
		if err := array.Agree(a.Parts(), reference[name], t.Tolerance); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if t.HasReference || t.Reference == "" {
		return nil
	}
	if !changed && c.MayWrite() && len(t.Want)+len(t.Ignore) == 0 {
		return errors.New("it changes no array, so it can't be the reference; if that is right, give other inputs or -ignore its output")
	}
	return t.writeReference(c.Results())
}

// writeReference refuses an array of NaNs, which a right candidate wouldn't agree with.
func (t *trial) writeReference(results []*call.Arg) error {
	own := map[string]array.Parts{}
	for _, a := range results {
		if t.Want[a.Name] != "" || slices.Contains(t.Ignore, a.Name) {
			continue
		}
		if own[a.Name] = a.Parts(); own[a.Name].IsAllNaN() {
			return fmt.Errorf("%s holds only NaN, so it can't be the reference; give other inputs, or -ignore %[1]s", a.Name)
		}
	}
	file, err := os.Create(t.Reference)
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(file).Encode(own), file.Close())
}
