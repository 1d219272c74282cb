package survey

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

var (
	folders = flag.String("folders", "", "folders of .cl files to measure, separated by commas")
	defines = flag.String("defines", "", "macros for those files, as [FILE:]NAME[=VALUE], separated by spaces")
	misses  = flag.Bool("misses", false, "list each pointer that isn't bounded, and each kernel that needs a size")
)

func TestDarktable(t *testing.T) {
	if testing.Short() {
		t.Skip("reads real kernels")
	}
	dir := filepath.Join("..", "..", "..", ".deps", "corpus", "darktable")
	if _, err := os.Stat(dir); err != nil {
		t.Fatalf("darktable's kernels are missing; make test unpacks them: %v", err)
	}
	var got tally
	got.addFolder(t, dir, "")
	t.Log(got)
	if got.kernels != 289 || got.sized < 235 {
		t.Errorf("%d of %d kernels need no global size, want at least 235 of 289", got.sized, got.kernels)
	}
}

func TestFolders(t *testing.T) {
	if *folders == "" {
		t.Skip("needs -folders")
	}
	for dir := range strings.SplitSeq(*folders, ",") {
		var got tally
		got.addFolder(t, dir, *defines)
		t.Logf("%s: %v", dir, got)
	}
}

// macrosFor returns those of the flag's macros that are for every file, or for this one.
func macrosFor(path, defines string) map[string]string {
	macros := map[string]string{}
	for define := range strings.FieldsSeq(defines) {
		name, value, given := strings.Cut(define, "=")
		if !given {
			value = "1"
		}
		macros[strings.TrimPrefix(name, filepath.Base(path)+":")] = value
	}
	maps.DeleteFunc(macros, func(name, _ string) bool { return strings.Contains(name, ":") })
	return macros
}

// A tally counts kernels and their pointer parameters.
type tally struct {
	kernels, sized, inGroups  int // inGroups counts the sized ones that were given a local size
	pointers, bounded, unused int
}

func (c tally) String() string {
	return fmt.Sprintf("%d of %d pointers are bounded (%d of them unused); %d of %d kernels need no global size (%d of them use groups)",
		c.bounded, c.pointers, c.unused, c.sized, c.kernels, c.inGroups)
}

// addFolder counts the .cl files under dir. Copies of one file count once.
func (c *tally) addFolder(t *testing.T, dir string, defines string) {
	seen := map[string]bool{}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".cl" {
			return err
		}
		text, err := os.ReadFile(path)
		if err != nil || seen[string(text)] {
			return err
		}
		seen[string(text)] = true
		// A host program is run from its own folder, which may be above that of its kernels.
		cfg := cpp.Config{Defines: macrosFor(path, defines), IncludeDirs: []string{filepath.Dir(filepath.Dir(path))}}
		c.addFile(t, cpp.Source{Name: path, Text: string(text)}, cfg)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func (c *tally) addFile(t *testing.T, source cpp.Source, cfg cpp.Config) {
	flat, err := cpp.Run([]cpp.Source{source}, cfg)
	if err != nil {
		t.Error(err)
		return
	}
	unit, failure := clc.Read(flat, nil)
	if failure != nil {
		t.Error(failure)
		return
	}
	set := unit.Kernels()
	for _, head := range set.Heads() {
		k := set.Kernel(head.Name)
		if k.Err != nil {
			t.Error(k.Err)
			continue
		}
		c.addKernel(t, k, set.Record(head.Name))
	}
}

func (c *tally) addKernel(t *testing.T, k *sig.Kernel, record *access.Kernel) {
	miss := func(what string) {
		if *misses {
			t.Logf("%v: %s: %s", k.Pos, k.Name, what)
		}
	}
	c.kernels++
	if record == nil {
		miss("no record; " + k.Usage.Why)
	}
	if needsNoSize(k, record) {
		c.sized++
		if k.Usage.Group {
			c.inGroups++
		}
	} else {
		miss("needs a size")
	}
	for i, p := range k.Params {
		if p.Type.Kind != sig.Pointer {
			continue
		}
		c.pointers++
		switch why := whyUnbounded(record, i); {
		case why != "":
			miss(p.Name + " " + why)
		case p.Use.Unused:
			c.unused++
			fallthrough
		default:
			c.bounded++
		}
	}
}

// whyUnbounded returns "" if a pointer parameter is bounded.
func whyUnbounded(record *access.Kernel, param int) string {
	if record == nil {
		return "is not analysed"
	}
	for i, bounded := range record.Bounded() {
		switch a := record.Arrays[i]; {
		case a.Kind != access.Argument || a.Param != param || bounded:
		case a.Lost:
			return "is lost"
		default:
			return "has an index that isn't followed"
		}
	}
	return ""
}
