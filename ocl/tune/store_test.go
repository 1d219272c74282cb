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
func openSample(t *testing.T, format string) func() *store {
	root := t.TempDir()
	ot.Check(t, os.CopyFS(filepath.Join(root, "tune"), os.DirFS("testdata/"+format)))
	t.Setenv("OCL_CACHE", root)
	s := &Space{Name: "sample", Variants: []Variant{{"plain", "text", "k"}}, Build: []ocl.BuildOption{ocl.Define("N", 1), ocl.Flags("-w")}}
	return func() *store {
		return openStore(s, device.Identity{Platform: "P", Name: "Abacus", AddressBits: 64}, false)
	}
}

func sampleProgram(Candidate, bool) string { return "00ff 2" }

func failure(i int) entry {
	c := Candidate{Variant: "plain", Local: []int{i}}
	return entry{Key: c.String(), Program: sampleProgram(c, false), Trial: Trial{Candidate: c, Failed: Launch, Error: fmt.Sprint("line\n", i)}}
}

func TestFormat1IsCarriedOver(t *testing.T) {
	open := openSample(t, "v1")
	before := ot.Must(os.ReadFile(open().path))
	old := Candidate{Variant: "plain", Defines: map[string]int{"A": 1, "B": 2}, Local: []int{8, 4}}
	open().record(failure(1))
	open().record(entry{Key: old.String(), Program: unreadable, Trial: Trial{Failed: Build}})
	// It belongs to the first program that it is found for.
	for i, program := range []string{unreadable, "first", "second", "first"} {
		e, _ := open().find(old, func(Candidate, bool) string { return program })
		if found := e.Trial.Result.GFlopsPerSecond == 10; found != (program == "first") {
			t.Errorf("search %d, of the program %s, got %+v", i, program, e)
		}
	}
	if st := open(); len(st.entries) != 3 || st.entries["plain local=[1]"]["00ff 2"].Trial.Error != "line\n1" {
		t.Errorf("got %+v", st.entries)
	}
	ot.Equal(t, ot.Must(os.ReadFile(open().path)), before)
}

func TestSampleOfFormat2(t *testing.T) {
	st := openSample(t, "v2")()
	e, ok := st.find(Candidate{Variant: "plain", Defines: map[string]int{"A": 1}, Values: map[string]any{"REAL": "half"}}, sampleProgram)
	want := Result{3, Timing{1, 2}, Timing{3, 4}, Timing{5, 6}, Timing{7, 8}, true, 9, 10}
	if !ok || e.Trial.Result != want || e.Trial.SameAs != "plain A=2 REAL=half" || e.Twin != "abcd" {
		t.Errorf("got %+v", e)
	}
	if e, _ := st.find(Candidate{Variant: "plain"}, sampleProgram); e.Trial.Failed != Check || e.Trial.Error != "off by one" {
		t.Errorf("got %+v", e)
	}
}

func TestTrialsAreAppended(t *testing.T) {
	open := openSample(t, "v2")
	st := open()
	first := ot.Must(os.Stat(st.logPath()))
	for i := range 200 {
		st.record(failure(i % 100)) // a failure that is repeated adds nothing
	}
	data := ot.Must(os.ReadFile(st.logPath()))
	if !os.SameFile(first, ot.Must(os.Stat(st.logPath()))) || bytes.Count(data, []byte("\n")) != 3+100 {
		t.Fatalf("the file was replaced, or has other lines:\n%s", data)
	}

	// A line that was cut off costs only its own trial, and a damaged first line doesn't stop the storing.
	for want, damaged := range map[int][]byte{2 + 99 + 1: data[:len(data)-9], 1: data[9:]} {
		ot.Check(t, os.WriteFile(st.logPath(), damaged, 0o600))
		open().record(failure(200))
		ot.Equal(t, []int{len(open().entries)}, []int{want})
	}
}

func TestTwoSearchesShareAFile(t *testing.T) {
	open := openSample(t, "v1")
	one, two := open(), open()
	for i := range 3 {
		one.record(failure(i))
		two.record(failure(10 + i))
	}
	ot.Equal(t, []int{len(open().entries)}, []int{2 + 6})
}

func TestALaterFormatIsLeftAlone(t *testing.T) {
	open := openSample(t, "v2")
	path, later := open().logPath(), []byte("{\"version\": 3}\nanything")
	ot.Check(t, os.WriteFile(path, later, 0o600))
	open().record(failure(1))
	ot.Equal(t, ot.Must(os.ReadFile(path)), later)
}
