//go:build compat

package compat

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/program"
)

func TestMain(m *testing.M) { ot.Main(m) }

const (
	pairType      = "typedef struct { float scale; int shift; } pair;\n"
	programSource = pairType + `__kernel void apply(__global const float *in, __global float *out, pair p) {
		size_t i = get_global_id(0);
		out[i] = in[i] * p.scale + p.shift + BONUS;
	}`
	librarySource = pairType + "float affine(pair p, float x) { return x * p.scale + p.shift + BONUS; }"
	linkedSource  = `__kernel void apply(__global const float *in, __global float *out, pair p) {
		size_t i = get_global_id(0);
		out[i] = affine(p, in[i]);
	}`
	bonus = 100
)

type pair struct {
	Scale float32
	Shift int32
}

func TestBundlesOfEachRelease(t *testing.T) {
	dir := os.Getenv("OCLRUN_RELEASES")
	commands, err := os.ReadDir(dir)
	if len(commands) == 0 {
		t.Fatalf("OCLRUN_RELEASES=%q must be a folder of the releases' oclrun commands; scripts/bundles.sh builds one (%v)", dir, err)
	}
	for _, command := range commands {
		t.Run(command.Name(), func(t *testing.T) {
			r := release{command: ot.Must(filepath.Abs(filepath.Join(dir, command.Name()))), dir: t.TempDir()}
			define := "-DBONUS=" + strconv.Itoa(bonus)
			plain := r.build(t, "program", programSource, define)
			library := r.build(t, "library", librarySource, define, "-library")
			linked := r.build(t, "linked", linkedSource, "-link", "library.oclb")

			t.Run("program", func(t *testing.T) { checkProgram(t, plain) })
			t.Run("linked program", func(t *testing.T) { checkProgram(t, linked) })
			t.Run("library", func(t *testing.T) { checkLibrary(t, library) })
		})
	}
}

// A release is an earlier oclrun command, and the folder that it works in.
type release struct{ command, dir string }

// build makes NAME.oclb for the default device, and returns it. It has no source that loading could fall back on.
func (r release) build(t *testing.T, name, source string, flags ...string) []byte {
	t.Helper()
	ot.Check(t, os.WriteFile(filepath.Join(r.dir, name+".cl"), []byte(source), 0o600))
	args := []string{"build", name + ".cl", "-o", name + ".oclb", "-device", strconv.Itoa(ot.Device(t).Info().Index)}
	cmd := exec.Command(r.command, append(args, flags...)...)
	// Nothing but the bundle may pass from the release to this process.
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), "OCL_CACHE=off", "POCL_CACHE_DIR="+t.TempDir())
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	bundle := ot.Must(os.ReadFile(filepath.Join(r.dir, name+".oclb")))
	contents, err := program.Inspect(bytes.NewReader(bundle))
	ot.Check(t, err)
	if contents.HasSource {
		t.Fatalf("%s.oclb holds its source", name)
	}
	return bundle
}

func checkProgram(t *testing.T, bundle []byte) {
	p, err := ocl.Load(bytes.NewReader(bundle))
	ot.Check(t, err)
	defer p.Close()
	checkApply(t, p)
}

func checkLibrary(t *testing.T, bundle []byte) {
	lib, err := ocl.LoadLibrary(bytes.NewReader(bundle))
	ot.Check(t, err)
	defer lib.Close()
	p, err := ocl.Build(linkedSource, ocl.Link(lib))
	ot.Check(t, err)
	defer p.Close()
	checkApply(t, p)
}

// checkApply runs the kernel at an inferred size. That and the refusals need the signatures that the bundle stores.
func checkApply(t *testing.T, p *ocl.Program) {
	const n = 1009
	in, out := ot.Make(n, func(i int) float32 { return float32(i) }), make([]float32, n)
	ot.Check(t, p.Run("apply", in, out, pair{2, 1}))
	ot.Equal(t, out, ot.Make(n, func(i int) float32 { return float32(2*i + 1 + bonus) }))

	ot.Refused(t, p.Run("apply", make([]float64, n), out, pair{}), "argument 1 (in)", "[]float64")
	ot.Refused(t, p.Run("apply", in, out, struct{ Scale, Shift float32 }{}), "Shift is float32")
	ot.Refused(t, p.Run("apply", in, out, pair{}, ocl.GlobalSize(n+1)), "(in)", "1009 elements")
}
