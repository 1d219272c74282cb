package instrument_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/instrument"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
)

// instrumentAll instruments every kernel of a source.
func instrumentAll(t testing.TB, name, text string, options instrument.Options) (_ *instrument.Program, kernels int, _ error) {
	t.Helper()
	unit, failure := clc.Read(ot.Must(cpp.Run([]cpp.Source{{Name: name, Text: text}}, cpp.Config{})), nil)
	if failure != nil {
		t.Fatal(failure)
	}
	var names []string
	for _, head := range unit.Kernels().Heads() {
		names = append(names, head.Name)
	}
	p, err := instrument.Kernels(unit.Unit, names, options)
	return p, len(names), err
}

func TestDarktableBuilds(t *testing.T) {
	if testing.Short() {
		t.Skip("reads real kernels")
	}
	oracle := cltest.Oracle(t)
	total := 0
	for _, path := range ot.Must(filepath.Glob("../../../.deps/corpus/darktable/*.cl")) {
		p, kernels, err := instrumentAll(t, path, string(ot.Must(os.ReadFile(path))), instrument.Options{NonFinite: true})
		if err != nil {
			t.Errorf("%s: %v", path, err)
			continue
		}
		built, err := oracle.Build(p.Text, "")
		if err != nil {
			t.Errorf("%s: %.1500v", path, err)
		}
		built.Release()
		total += kernels
	}
	if total < 289 {
		t.Errorf("found only %d of darktable's kernels; make test unpacks them", total)
	}
}
