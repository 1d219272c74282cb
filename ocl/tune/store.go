package tune

import (
	"crypto/sha256"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"

	"github.com/oclrun/oclrun/internal/diskcache"
	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/ocl/device"
)

// A store is one problem's trials on one kind of device. A problem with its file only means that candidates are tried again.
type store struct {
	header
	// entries are by their Key, and then by their Program.
	entries map[string]map[string]entry

	path string // of the file of format 1, or "" if nothing is to be saved
	// lead is what the file of format 2 needs before a further line, and isDamaged says that it must first be emptied.
	lead      []byte
	isDamaged bool
}

// An entry is one stored trial.
type entry struct {
	// Key is the candidate's text.
	Key string `json:"key"`
	// Program covers what a store's path doesn't: included files, libraries, the driver's settings and the compute
	// units. It is "" for a trial of format 1.
	Program string `json:"program"`
	// Built says that Program isn't the one that was foreseen, so that only a build can tell it.
	Built bool `json:"built,omitempty"`
	// Twin is the launch's twinKey.
	Twin  string `json:"twin,omitempty"`
	Trial Trial  `json:"trial"`
}

func storePath(s *Space, id device.Identity, checked bool) string {
	root := diskcache.Root()
	if root == "" {
		return ""
	}
	set := option.Merge(s.Build)
	problem := fmt.Appendf(nil, "%q %q %q %q", s.Name, set.Prelude, set.IncludeDirs, set.Flags)
	for _, v := range s.Variants {
		problem = fmt.Appendf(problem, " %q %q %q", v.Name, v.Kernel, v.Source)
	}
	if checked { // its times are those of other code
		problem = append(problem, " checked"...)
	}
	sum := sha256.Sum256(problem)
	return filepath.Join(root, "tune", id.FileName(), fmt.Sprintf("%x.json", sum[:16]))
}

func openStore(s *Space, id device.Identity, checked bool) *store {
	st := &store{header: header{storeVersion, s.Name, id}, entries: map[string]map[string]entry{}, path: storePath(s, id, checked)}
	if st.path != "" {
		st.load()
	}
	return st
}

func (st *store) add(e entry) {
	if e.Trial.Failed == "" && e.Trial.Result.Runs == 0 {
		return // it is damaged, or no trial at all
	}
	if st.entries[e.Key] == nil {
		st.entries[e.Key] = map[string]entry{}
	}
	st.entries[e.Key][e.Program] = e
}

// find returns c's trial of the program that it builds today. One of format 1 doesn't say which program it is of, so it
// is taken to be of that one from now on.
func (st *store) find(c Candidate, program func(c Candidate, build bool) string) (e entry, ok bool) {
	byProgram := st.entries[c.String()]
	if byProgram == nil {
		return e, false
	}
	today := program(c, slices.ContainsFunc(slices.Collect(maps.Values(byProgram)), func(e entry) bool { return e.Built }))
	if old, unbound := byProgram[""]; unbound && today != unreadable {
		delete(byProgram, "")
		old.Program = today
		st.record(old)
	}
	e, ok = byProgram[today]
	e.Trial.Candidate, e.Trial.Reused = c, true
	return e, ok
}

// record saves each trial as it ends, so that an interrupted search resumes.
func (st *store) record(e entry) {
	if old := st.entries[e.Key][e.Program].Trial; e.Trial.Failed != "" && old.Failed == e.Trial.Failed && old.Error == e.Trial.Error {
		return
	}
	e.Trial.Candidate.Values = nil // the key has them, and JSON wouldn't keep their types
	st.add(e)
	if st.path == "" {
		return
	}
	if err := st.save(e); err != nil {
		slog.Debug("ocl: cannot store tuning results", "path", st.logPath(), "err", err)
	}
}
