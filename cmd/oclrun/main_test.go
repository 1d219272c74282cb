package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

const (
	noDriver = "OCL_LIBRARY=libNoSuch.so"
	scale    = "kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }\n"
)

var binary string

func TestMain(m *testing.M) {
	dir := ocltest.Must(os.MkdirTemp("", "oclrun-command-"))
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "oclrun.exe")
	if out, err := exec.Command("go", "build", "-ldflags=-w", "-o", binary, ".").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	if err := os.Setenv("OCL_CACHE", filepath.Join(dir, "cache")); err != nil {
		panic(err)
	}
	m.Run()
}

// A folder is where a user runs commands.
type folder struct {
	*testing.T
	dir string
	env []string
}

func newFolder(t *testing.T, files map[string]string, env ...string) folder {
	f := folder{t, t.TempDir(), env}
	for name, text := range files {
		f.write(name, text)
	}
	return f
}

func (f folder) with(env ...string) folder { return folder{f.T, f.dir, env} }

func (f folder) write(name, text string) {
	path := filepath.Join(f.dir, name)
	ocltest.Check(f, os.MkdirAll(filepath.Dir(path), 0o777))
	ocltest.Check(f, os.WriteFile(path, []byte(text), 0o666))
}

// read returns "" for a missing file.
func (f folder) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(f.dir, name))
	return string(data)
}

// exec checks a program's exit status and what it prints, and returns its standard output.
func (f folder) exec(program string, status int, args string, want ...string) string {
	f.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(program, strings.Fields(args)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = f.dir, append(os.Environ(), f.env...), &stdout, &stderr
	err := cmd.Run()
	all := stdout.String() + stderr.String()
	if cmd.ProcessState.ExitCode() != status || strings.Contains(all, "goroutine ") {
		f.Errorf("%s: %v, want status %d\n%s", args, err, status, all)
	}
	for _, text := range want {
		if !strings.Contains(all, text) {
			f.Errorf("%s: the output lacks %q:\n%s", args, text, all)
		}
	}
	return stdout.String()
}

func (f folder) oclrun(status int, args string, want ...string) string {
	f.Helper()
	out := f.exec(binary, status, args, want...)
	if strings.Contains(args, "-json") && !json.Valid([]byte(out)) {
		f.Errorf("%s: not JSON:\n%s", args, out)
	}
	return out
}

func TestUsage(t *testing.T) {
	f := newFolder(t, nil, noDriver)
	for _, c := range commands {
		f.oclrun(0, "help", c.name)
		f.oclrun(0, "help "+c.name, "Examples:")
		f.oclrun(2, c.name+" -nonsense", "oclrun help "+c.name)
	}
	for _, args := range []string{
		"", "nonsense", "help nonsense", "devices extra", "doctor extra", "sig", "sig a b", "sig a -D", "sig -D1x a", "inspect", "cache wipe",
		"check", "check a -target 2.5", "check a -ignore nothing", "gen", "gen a -package 1x", "build a", "build -o b",
		"build a -o b -raw -source", "build -merge a -o b -source",
	} {
		f.oclrun(2, args)
	}
	for _, args := range []string{"sig", "check", "gen", "inspect", "build -o out", "build -merge -o out"} {
		f.oclrun(1, args+" missing.cl", "missing.cl")
	}
}

func TestDevicesAndDoctor(t *testing.T) {
	f, info := newFolder(t, map[string]string{"vendors/gone.icd": "libGone.so\n"}), ocltest.Device(t).Info()
	f.oclrun(0, "devices", info.Platform, info.FileName(), "default")
	f.oclrun(0, "devices -json", `"default": true`)
	f.oclrun(1, "devices -device nothing", info.Name)
	f.oclrun(0, "doctor", "ran a kernel correctly")
	if !testing.Short() { // doctor compiles anew each time
		f.with("OCL_DEVICE=nothing").oclrun(1, "doctor -json", "unset OCL_DEVICE")
	}
	f.with(noDriver).oclrun(1, "devices", "no OpenCL device")
	f.with(noDriver).oclrun(1, "doctor", "unset OCL_LIBRARY")
	if runtime.GOOS == "linux" {
		f.with(noDriver, "OCL_ICD_VENDORS=vendors").oclrun(1, "doctor", "libGone.so, which doesn't load")
	}
}

func TestSig(t *testing.T) {
	f := newFolder(t, map[string]string{
		"inc/t.h": "typedef struct { char tag; REAL v; } cell;",
		"k.cl":    "#include <t.h>\nkernel void k(global cell *c, local int *l) {}\n#ifdef cl_khr_fp64\nkernel void wide() {}\n#endif",
		"bad.cl":  scale + "kernel void bad(thing t) {}",
	}, noDriver)
	f.oclrun(0, "sig -DREAL=double k.cl -Iinc", "[]Cell", "ocl.LocalMem(n)", "_ [7]byte", "V float64", "kernel wide")
	f.oclrun(0, "sig k.cl -D REAL=float -I inc -json", `"go": "V float32"`)
	f.oclrun(1, "sig k.cl", "k.cl:1:2: ")
	f.oclrun(1, "sig bad.cl", "kernel scale", "bad.cl:2:17: ")
}

func TestCheck(t *testing.T) {
	f := newFolder(t, map[string]string{"k.cl": scale, "d.cl": "kernel void k(double d) {}", "bad.cl": "kernel void k() { oops; }"})
	f.oclrun(0, "check k.cl", "no findings", "builds on")
	f.oclrun(1, "check bad.cl", "doesn't build", "bad.cl:1:")
	f = f.with(noDriver)
	f.oclrun(1, "check k.cl d.cl", "no OpenCL device", "d.cl:1:15: double")
	f.oclrun(1, "check -json d.cl", `"rule": "double"`)
	f.oclrun(0, "check d.cl -assume cl_khr_fp64")
	f.oclrun(0, "check d.cl -ignore double,half")
	f.oclrun(1, "check k.cl -device cpu", "no OpenCL device")
}

func TestWarningsShowAndFailNothing(t *testing.T) {
	f := newFolder(t, map[string]string{"k.cl": scale + "#warning careful", "lib.cl": "#warning careful\nint one(void) { return 1; }"})
	f.oclrun(0, "check k.cl", "with warnings", "k.cl:2:2: warning: careful")
	f.oclrun(0, "check -json k.cl", `"ok": true`, `"warnings": "k.cl:2:2: warning: careful`)
	f.oclrun(0, "build -library lib.cl -o lib.b", "lib.cl:1:2: warning: careful")
	bundle := f.oclrun(0, "build k.cl -o -", "k.cl:2:2: warning: careful")
	ocltest.Check(t, ocltest.Must(ocl.Load(strings.NewReader(bundle))).Close())
}

func TestBundlesAndCache(t *testing.T) {
	const header = "#define TWO 2\n"
	f := newFolder(t, map[string]string{
		"k.cl": "#include \"h.h\"\n" + scale, "h.h": header, "bad.cl": "kernel void k() { oops; }",
		"lib.cl": "int twice(int x) { return 2 * x; }", "use.cl": "kernel void use(global int *x) { *x = twice(*x); }",
	})
	f.oclrun(0, "build k.cl -o k.b")
	f.oclrun(0, "inspect k.b", "without source", "kernel scale(", "runs here: yes")
	p, x := ocltest.Must(ocl.Load(strings.NewReader(f.read("k.b")))), []float32{1, 2}
	defer p.Close()
	ocltest.Check(t, p.Run("scale", x, 3))
	ocltest.Equal(t, x, []float32{3, 6})
	ocltest.Check(t, ocltest.Must(ocl.LoadBinary([]byte(f.oclrun(0, "build -raw k.cl -o -")), scale)).Close())

	f.oclrun(0, "build -source k.cl -o s.b")
	f.oclrun(0, "build -library lib.cl -o lib.b")
	f.oclrun(0, "inspect lib.b", "a library", "twice")
	f.oclrun(0, "build -link lib.b use.cl -o use.b")
	before := f.read("k.b")
	f.oclrun(1, "build bad.cl -o k.b", "bad.cl:1:")
	f.oclrun(1, "build k.cl -o h.h", "would replace")
	f.oclrun(1, "build k.cl -o nowhere/k.b", "nowhere")

	f = f.with(noDriver)
	f.oclrun(1, "build k.cl -o k.b", "no OpenCL device")
	f.oclrun(1, "build -merge k.b s.b -o ./k.b", "would replace")
	f.oclrun(1, "build -merge k.b use.b -o all.b", "another source")
	if f.read("k.b") != before || f.read("h.h") != header || f.read("all.b") != "" {
		t.Error("a failed build changed a file")
	}
	f.oclrun(0, "build -merge k.b s.b -o all.b")
	f.oclrun(0, "inspect all.b -json", `"has_source": true`, `"runs_here": false`)
	f.write("cut.b", before[:len(before)/2])
	f.oclrun(1, "inspect cut.b", "cut.b")

	if out := f.oclrun(0, "cache -json"); strings.Contains(out, `"entries": 0`) {
		t.Errorf("the cache is empty after builds: %s", out)
	}
	f.oclrun(0, "cache clear", "entries  0")
	f.with("OCL_CACHE=off").oclrun(0, "cache", "off")
}
