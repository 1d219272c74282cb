package tune

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/oclrun/oclrun/ocl/device"
)

// docs/tuning.md gives the formats. Format 1 is only read.
const storeVersion = 2

// A header is the first line of format 2. Each other line is an entry.
type header struct {
	Version int             `json:"version"`
	Name    string          `json:"name"`
	Device  device.Identity `json:"device"`
}

// logPath returns the path of the file of format 2.
func (st *store) logPath() string { return st.path + "l" }

// load reads the file of format 2, and from that of format 1 the candidates that it lacks.
func (st *store) load() {
	data, _ := os.ReadFile(st.logPath()) // no file is like an empty one
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	var h header
	if json.Unmarshal(first, &h) != nil || h.Version != storeVersion || h.Device != st.Device {
		own, _ := json.Marshal(st.header) // it has only texts and integers
		st.lead, st.isDamaged, rest = append(own, '\n'), len(data) > 0, nil
	} else if !bytes.HasSuffix(data, []byte("\n")) { // a search was cut off in the middle of a line
		st.lead = []byte("\n")
	}
	for line := range bytes.Lines(rest) {
		var e entry
		if json.Unmarshal(line, &e) == nil && e.Program != "" {
			st.add(e)
		}
	}
	st.loadFormat1()
	if h.Version > storeVersion {
		st.path = "" // it is a later release's; leave it alone
	}
}

func (st *store) loadFormat1() {
	var old struct {
		header
		Trials map[string]Trial `json:"trials"`
	}
	if data, err := os.ReadFile(st.path); err != nil || json.Unmarshal(data, &old) != nil || old.Version != 1 || old.Device != st.Device {
		return
	}
	for key, t := range old.Trials {
		programs := slices.Collect(maps.Keys(st.entries[key]))
		if len(programs) == 0 || slices.Equal(programs, []string{unreadable}) {
			st.add(entry{Key: key, Trial: t})
		}
	}
}

// save appends a line in one write, so that several processes can share the file.
func (st *store) save(e entry) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(st.path), 0o700); err != nil {
		return err
	}
	flags := os.O_WRONLY | os.O_APPEND | os.O_CREATE
	if st.isDamaged {
		flags |= os.O_TRUNC
	}
	file, err := os.OpenFile(st.logPath(), flags, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.Write(append(append(st.lead, line...), '\n')); err == nil {
		st.lead, st.isDamaged = nil, false
	}
	return errors.Join(err, file.Close())
}
