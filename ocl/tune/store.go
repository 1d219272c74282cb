package tune

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/oclrun/oclrun/internal/atomicfile"
	"github.com/oclrun/oclrun/internal/diskcache"
	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/program"
)

const storeVersion = 1

// store is one problem's trials on one kind of device; docs/tuning.md gives its format.
// A problem with the file only means that candidates are tried again.
type store struct {
	Version int              `json:"version"`
	Name    string           `json:"name"`
	Device  device.Identity  `json:"device"`
	Trials  map[string]Trial `json:"trials"` // by Candidate.String
	// Samples tell, by each variant's name, whether its trials are of the code that it builds today.
	Samples map[string]sample `json:"samples,omitempty"`

	path string
}

// A sample is one candidate that built, and its program's key. That covers what a store's path doesn't:
// included files, libraries, and the driver's settings.
type sample struct {
	Candidate Candidate `json:"candidate"`
	Key       string    `json:"key"`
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
	fresh := &store{Version: storeVersion, Name: s.Name, Device: id, Samples: map[string]sample{}, path: storePath(s, id, checked)}
	var old store
	if data, err := os.ReadFile(fresh.path); err == nil && json.Unmarshal(data, &old) == nil {
		if old.Version > storeVersion {
			fresh.path = "" // it is a later release's; leave it alone
		} else if old.Version == storeVersion && old.Device == id {
			fresh.Trials = old.Trials
			maps.Copy(fresh.Samples, old.Samples)
		}
	}
	return fresh
}

func (st *store) find(c Candidate) (Trial, bool) {
	t, ok := st.Trials[c.String()]
	t.Candidate, t.Reused = c, true
	return t, ok && (t.Failed != "" || t.Result.Runs > 0)
}

// dropOutdated forgets the trials of each variant whose sample now builds another program.
func (st *store) dropOutdated(s *Space) {
	for _, v := range s.Variants {
		old, ok := st.Samples[v.Name]
		if !ok || old.Candidate.Variant == v.Name && old.Key == s.keyOf(old.Candidate) {
			continue
		}
		delete(st.Samples, v.Name)
		maps.DeleteFunc(st.Trials, func(_ string, t Trial) bool { return t.Candidate.Variant == v.Name })
	}
}

// keyOf returns the key of c's program, or "" if it doesn't build.
func (s *Space) keyOf(c Candidate) string {
	p, err := program.Build(s.Variants[s.variant(c.Variant)].Source, slices.Concat(s.Build, c.Options())...)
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

// record saves after every trial, so that an interrupted search resumes.
func (st *store) record(s *Space, t Trial) {
	if st.Trials == nil {
		st.Trials = map[string]Trial{}
	}
	st.Trials[t.Candidate.String()] = t
	if st.path == "" {
		return
	}
	if _, ok := st.Samples[t.Candidate.Variant]; !ok && t.Failed == "" {
		st.Samples[t.Candidate.Variant] = sample{t.Candidate, s.keyOf(t.Candidate)}
	}
	data, err := json.MarshalIndent(st, "", "\t")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(st.path), 0o700)
	}
	if err == nil {
		err = atomicfile.WritePrivate(st.path, data)
	}
	if err != nil {
		slog.Debug("ocl: cannot store tuning results", "path", st.path, "err", err)
	}
}
