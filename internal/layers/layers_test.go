package layers

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	module = "github.com/oclrun/oclrun/"
	root   = "../.."
)

// load asks the go command for the imports on one system.
func load(t *testing.T, system string) graph {
	var stderr bytes.Buffer
	cmd := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	cmd.Dir, cmd.Stderr = root, &stderr
	cmd.Env = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=1") // or else files that import "C" are left out
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &stderr)
	}
	g := graph{imports: map[string][]string{}}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(strings.ReplaceAll(line, module, ""))
		g.imports[paths[0]] = paths[1:]
		if strings.HasPrefix(line, module) {
			g.own = append(g.own, paths[0])
		}
	}
	return g
}

// dependOnSources keeps go test from caching a pass: it sees the folders that a test reads, but not a child's.
func dependOnSources(t *testing.T) {
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestImportsFollowTheRules(t *testing.T) {
	dependOnSources(t)
	for _, system := range []string{"linux", "darwin", "windows"} {
		t.Run(system, func(t *testing.T) {
			g := load(t, system)
			if !slices.Contains(g.own, "ocl/tune") || g.routes("ocl/tune")["internal/cl"] == "" {
				t.Fatalf("the graph is incomplete; it has %q", g.own)
			}
			for _, fault := range g.faults() {
				t.Error(fault)
			}
		})
	}
}

func TestEachRuleFindsItsFault(t *testing.T) {
	for chain, want := range map[string]string{
		"internal/new > ocl/sigparse":                        "imports no public one",
		"internal/rt/queue > internal/exec":                  "point down",
		"internal/rt > internal/new > internal/plan":         "point down",
		"internal/clc/ir > internal/driver":                  "point down",
		"ocl/launch > ocl/tune":                              "point down",
		"internal/plan > internal/new > internal/rt/memory":  "reaches no driver",
		"internal/driver > internal/cl":                      "reaches no driver",
		"internal/clc/syntax > internal/new > internal/cl":   "reaches no driver",
		"cmd/oclrun > github.com/ebitengine/purego":          "foreign code",
		"internal/new > C":                                   "foreign code",
		"ocl/linalg > internal/cltest":                       "test helper",
		"ocl/tune > example.com/bar > net/http":              "HTTP",
		"internal/ocltest > ocl/device":                      "",
		"cmd/oclrun/internal/gen > ocl/sigparse":             "",
		"internal/exec > internal/plan > internal/clc/types": "",
		"internal/rt > internal/new > internal/cl":           "",
		"internal/cl > github.com/ebitengine/purego":         "",
	} {
		g := graph{imports: map[string][]string{}}
		packages := strings.Split(chain, " > ")
		for i, pkg := range packages {
			g.imports[pkg] = packages[i+1 : min(i+2, len(packages))]
			if under(pkg, "cmd", "ocl", "internal") {
				g.own = append(g.own, pkg)
			}
		}
		got := strings.Join(g.faults(), "\n")
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", chain, got, want)
		}
	}
}
