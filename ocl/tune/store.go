package tune

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/oclrun/oclrun/internal/atomicfile"
	"github.com/oclrun/oclrun/internal/diskcache"
	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/ocl/device"
)

const storeVersion = 1

// store is one problem's trials on one kind of device; docs/tuning.md gives its format.
// A problem with the file only means that candidates are tried again.
type store struct {
	Version int              `json:"version"`
	Name    string           `json:"name"`
	Device  device.Identity  `json:"device"`
	Trials  map[string]Trial `json:"trials"` // by Candidate.String

	path string
}

func storePath(s *Space, id device.Identity) string {
	root := diskcache.Root()
	if root == "" {
		return ""
	}
	set := option.Merge(s.Build)
	problem := fmt.Appendf(nil, "%q %q %q %q", s.Name, set.Prelude, set.IncludeDirs, set.Flags)
	for _, v := range s.Variants {
		problem = fmt.Appendf(problem, " %q %q %q", v.Name, v.Kernel, v.Source)
	}
	sum := sha256.Sum256(problem)
	return filepath.Join(root, "tune", id.FileName(), fmt.Sprintf("%x.json", sum[:16]))
}

func openStore(s *Space, id device.Identity) *store {
	fresh := &store{Version: storeVersion, Name: s.Name, Device: id, path: storePath(s, id)}
	var old store
	if data, err := os.ReadFile(fresh.path); err == nil && json.Unmarshal(data, &old) == nil {
		if old.Version > storeVersion {
			fresh.path = "" // it is a later release's; leave it alone
		} else if old.Version == storeVersion && old.Device == id {
			fresh.Trials = old.Trials
		}
	}
	return fresh
}

func (st *store) find(c Candidate) (Trial, bool) {
	t, ok := st.Trials[c.String()]
	t.Candidate, t.Reused = c, true
	return t, ok && (t.Failed != "" || t.Result.Runs > 0)
}

// record saves after every trial, so that an interrupted search resumes.
func (st *store) record(t Trial) {
	if st.Trials == nil {
		st.Trials = map[string]Trial{}
	}
	st.Trials[t.Candidate.String()] = t
	if st.path == "" {
		return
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
