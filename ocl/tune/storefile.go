package tune

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/oclrun/oclrun/internal/atomicfile"
	"github.com/oclrun/oclrun/ocl/device"
)

// docs/tuning.md gives the formats. Format 1 is only read.
const storeVersion = 2

// A header is the first line of format 2.
type header struct {
	Version int             `json:"version"`
	Name    string          `json:"name"`
	Device  device.Identity `json:"device"`
}

// An entry is any other line: a trial under its candidate's text, or a sample.
type entry struct {
	Key    string  `json:"key,omitempty"`
	Trial  *Trial  `json:"trial,omitempty"`
	Sample *sample `json:"sample,omitempty"`
}

// logPath returns the path of the file of format 2.
func (st *store) logPath() string { return st.path + "l" }

// load reads the file of format 2, or if there is none that of format 1.
func (st *store) load() {
	data, err := os.ReadFile(st.logPath())
	if err != nil {
		st.loadFormat1()
		return
	}
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	var h header
	if json.Unmarshal(first, &h) != nil || h.Version != storeVersion || h.Device != st.Device {
		if h.Version > storeVersion {
			st.path = "" // it is a later release's; leave it alone
		}
		return
	}
	for line := range bytes.Lines(rest) {
		var e entry
		switch err := json.Unmarshal(line, &e); {
		case err != nil: // a search was cut off in the middle of it
		case e.Trial != nil:
			st.trials[e.Key] = *e.Trial
		case e.Sample != nil:
			st.samples[e.Sample.Candidate.Variant] = *e.Sample
		}
	}
}

func (st *store) loadFormat1() {
	var old struct {
		header
		Trials  map[string]Trial  `json:"trials"`
		Samples map[string]sample `json:"samples"`
	}
	if data, err := os.ReadFile(st.path); err == nil && json.Unmarshal(data, &old) == nil && old.Version == 1 && old.Device == st.Device {
		maps.Copy(st.trials, old.Trials)
		maps.Copy(st.samples, old.Samples)
	}
}

// save adds entries to the file. A search's first save writes it anew instead, which drops what has been superseded.
func (st *store) save(entries []entry) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	var err error
	if !st.rewritten {
		entries, err = st.entries(), encoder.Encode(st.header)
	}
	for _, e := range entries {
		err = errors.Join(err, encoder.Encode(e))
	}
	if err != nil {
		return err
	}
	if !st.rewritten {
		st.rewritten = true
		return errors.Join(os.MkdirAll(filepath.Dir(st.path), 0o700), atomicfile.WritePrivate(st.logPath(), data.Bytes()))
	}
	file, err := os.OpenFile(st.logPath(), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(data.Bytes())
	return errors.Join(err, file.Close())
}

// entries returns all that the store holds.
func (st *store) entries() (all []entry) {
	for _, variant := range slices.Sorted(maps.Keys(st.samples)) {
		all = append(all, entry{Sample: new(st.samples[variant])})
	}
	for _, key := range slices.Sorted(maps.Keys(st.trials)) {
		all = append(all, entry{Key: key, Trial: new(st.trials[key])})
	}
	return all
}
