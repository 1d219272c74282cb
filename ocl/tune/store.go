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
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/program"
)

// A store is one problem's trials on one kind of device. A problem with its file only means that candidates are tried again.
type store struct {
	header
	trials map[string]Trial // by Candidate.String
	// samples tell, by each variant's name, whether its trials are of the code that it builds today.
	samples map[string]sample

	path      string // of the file of format 1, or "" if nothing is to be saved
	rewritten bool
}

// A sample is one candidate that built, and its program's key. That covers what a store's path doesn't:
// included files, libraries, and the driver's settings.
type sample struct {
	Candidate Candidate `json:"candidate"`
	// Values holds the lines that define the candidate's Values, whose types JSON wouldn't keep.
	Values string `json:"values,omitempty"`
	Key    string `json:"key"`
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
	st := &store{header: header{storeVersion, s.Name, id}, trials: map[string]Trial{}, samples: map[string]sample{}, path: storePath(s, id, checked)}
	if st.path != "" {
		st.load()
	}
	if s.Fresh {
		clear(st.trials)
		clear(st.samples)
	}
	return st
}

func (st *store) find(c Candidate) (Trial, bool) {
	t, ok := st.trials[c.String()]
	t.Candidate, t.Reused = c, true
	return t, ok && (t.Failed != "" || t.Result.Runs > 0)
}

// dropOutdated forgets the trials of each variant whose sample now builds another program.
func (st *store) dropOutdated(s *Space) {
	for _, v := range s.Variants {
		old, ok := st.samples[v.Name]
		if !ok || old.Candidate.Variant == v.Name && old.Key == s.keyOf(old) {
			continue
		}
		delete(st.samples, v.Name)
		maps.DeleteFunc(st.trials, func(_ string, t Trial) bool { return t.Candidate.Variant == v.Name })
	}
}

// keyOf returns the key that a sample's program has today, or "" if it doesn't build.
func (s *Space) keyOf(old sample) string {
	options := append(slices.Concat(s.Build, old.Candidate.Options()), program.Option(option.New(option.Set{Prelude: old.Values})))
	p, err := program.Build(s.Variants[s.variant(old.Candidate.Variant)].Source, options...)
	if err != nil {
		return ""
	}
	defer p.Close()
	held, err := (*rt.ProgramHandle)(p).Acquire()
	if err != nil {
		return ""
	}
	defer held.Leave()
	return fmt.Sprintf("%x", held.Origin.Key())
}

// record saves each trial as it ends, so that an interrupted search resumes.
func (st *store) record(s *Space, t Trial) {
	key, values := t.Candidate.String(), t.Candidate.Values
	t.Candidate.Values = nil // the key has them
	st.trials[key] = t
	if st.path == "" {
		return
	}
	entries := []entry{{Key: key, Trial: &t}}
	if _, ok := st.samples[t.Candidate.Variant]; !ok && t.Failed == "" {
		first := sample{Candidate: t.Candidate, Values: option.Merge(Candidate{Values: values}.Options()).Prelude}
		first.Key = s.keyOf(first)
		st.samples[t.Candidate.Variant] = first
		entries = slices.Insert(entries, 0, entry{Sample: &first})
	}
	if err := st.save(entries); err != nil {
		slog.Debug("ocl: cannot store tuning results", "path", st.logPath(), "err", err)
	}
}
