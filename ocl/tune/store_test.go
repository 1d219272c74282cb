package tune

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/device"
)

// openSample copies a format's sample to a new cache, and returns what opens it. A sample must never be made anew.
func openSample(t *testing.T, format string) (*Space, func() *store) {
	root := t.TempDir()
	ot.Check(t, os.CopyFS(filepath.Join(root, "tune"), os.DirFS("testdata/"+format)))
	t.Setenv("OCL_CACHE", root)
	s := &Space{Name: "sample", Variants: []Variant{{"plain", "text", "k"}}, Build: []ocl.BuildOption{ocl.Define("N", 1), ocl.Flags("-w")}}
	return s, func() *store {
		return openStore(s, device.Identity{Platform: "P", Name: "Abacus", AddressBits: 64}, false)
	}
}

func failure(i int) Trial {
	return Trial{Candidate: Candidate{Variant: "plain", Local: []int{i}}, Failed: Launch, Error: fmt.Sprint("line\n", i)}
}

func TestFormat1IsCarriedOver(t *testing.T) {
	s, open := openSample(t, "v1")
	st := open()
	before := ot.Must(os.ReadFile(st.path))
	st.record(s, failure(1))
	if all := open().trials; len(all) != 3 || all["plain A=1 B=2 local=[8 4]"].Result.GFlopsPerSecond != 10 || all["plain local=[1]"].Error != "line\n1" {
		t.Errorf("got %+v", all)
	}
	ot.Equal(t, ot.Must(os.ReadFile(st.path)), before)
}

func TestSampleOfFormat2(t *testing.T) {
	_, open := openSample(t, "v2")
	st := open()
	trial, ok := st.find(Candidate{Variant: "plain", Defines: map[string]int{"A": 1}, Values: map[string]any{"REAL": "half"}})
	if want := (Result{3, Timing{1, 2}, Timing{3, 4}, Timing{5, 6}, Timing{7, 8}, true, 9, 10}); !ok || trial.Result != want || trial.SameAs != "plain A=2 REAL=half" {
		t.Errorf("got %+v", trial)
	}
	if sample := st.samples["plain"]; sample.Key != "00ff" || sample.Values != "#undef REAL\n#define REAL half\n" || st.trials["plain"].Failed != Check {
		t.Errorf("got %+v and %+v", sample, st.trials)
	}
}

func TestTrialsAreAppended(t *testing.T) {
	s, open := openSample(t, "v2")
	st := open()
	st.record(s, failure(0))
	first := ot.Must(os.Stat(st.logPath()))
	for i := range 100 {
		st.record(s, failure(i))
	}
	data := ot.Must(os.ReadFile(st.logPath()))
	if !os.SameFile(first, ot.Must(os.Stat(st.logPath()))) || bytes.Count(data, []byte("\n")) != 5+100 {
		t.Fatalf("the file was replaced, or has other lines:\n%s", data)
	}

	// A line that was cut off costs only its own trial, and the next search drops it with the one that is there twice.
	ot.Check(t, os.WriteFile(st.logPath(), data[:len(data)-9], 0o600))
	open().record(s, failure(200))
	lines := bytes.Count(ot.Must(os.ReadFile(st.logPath())), []byte("\n"))
	ot.Equal(t, []int{len(open().trials), lines}, []int{2 + 99 + 1, 2 + 2 + 99 + 1})
}

func TestALaterFormatIsLeftAlone(t *testing.T) {
	s, open := openSample(t, "v2")
	path, later := open().logPath(), []byte("{\"version\": 3}\nanything")
	ot.Check(t, os.WriteFile(path, later, 0o600))
	open().record(s, failure(1))
	ot.Equal(t, ot.Must(os.ReadFile(path)), later)
}
