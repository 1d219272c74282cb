package main

import (
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

// newModule returns a folder that is a user's module, which depends on this checkout.
func newModule(t *testing.T, files map[string]string) folder {
	const path = "github.com/oclrun/oclrun"
	f, checkout := newFolder(t, files, "GOWORK=off"), folder{T: t, dir: ocltest.Must(filepath.Abs("../.."))}
	f.write("go.sum", checkout.read("go.sum"))
	f.write("go.mod", strings.Replace(checkout.read("go.mod"), path, "example.com/user", 1)+
		"\nrequire "+path+" v0.0.0\nreplace "+path+" => "+strconv.Quote(checkout.dir)+"\n")
	return f
}

func TestDarktable(t *testing.T) {
	if testing.Short() {
		t.Skip("needs darktable's kernels")
	}
	files, _ := filepath.Glob("../../.deps/corpus/darktable/*.cl")
	if len(files) != 36 {
		t.Fatalf("found %d of darktable's 36 files; run scripts/corpus.sh", len(files))
	}
	f, functions, paths := newModule(t, nil), 0, ""
	ocltest.Check(t, os.CopyFS(filepath.Join(f.dir, "cl"), os.DirFS(filepath.Dir(files[0]))))
	for _, file := range files {
		name := filepath.Base(file)
		paths += " cl/" + name
		f.with(noDriver).oclrun(0, "gen cl/"+name)
		functions += strings.Count(f.read(strings.TrimSuffix(name, ".cl")+"_ocl.go"), " and waits for its results.")
	}
	// Their only need beyond OpenCL 1.2 is images: each includes a header that declares samplers.
	for line := range strings.Lines(f.oclrun(1, "check -no-build"+paths)) {
		if !strings.Contains(line, "common.h:") || !strings.HasSuffix(line, "[images]\n") {
			t.Errorf("an unexpected finding: %s", line)
		}
	}
	if functions != 289 {
		t.Errorf("%d functions for 289 kernels", functions)
	}
	f.exec("go", 0, "vet .")
}

const awkward = "\ufeff#include \"../common/types.h\"\r\n" + `
#ifdef __IMAGE_SUPPORT__
#include <with.h>
#else
#include <without.h>
#endif
/* ` + "`raw` \ufeff \x01 %s «In»" + `
//go:generate false
+build ignore
*/
kernel void func(global record *type, int len, int Len, int ocl, int prog, int opts) {
	type[get_global_id(0)].A = len + 10 * Len + BRANCH + EXTRA;
}
// ends */ here
kernel void Func(global tight *t, global const half *h, global void *any) { t[get_global_id(0)].n++; }
kernel void program(read_only image2d_t image, write_only image2d_t out, sampler_t s) {
	write_imagef(out, (int2)(0, 0), read_imagef(image, s, (int2)(0, 0)));
}
`

const user = `package main

import (
	"fmt"
	img "image"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

var image = img.NewRGBA(img.Rect(0, 0, 1, 1))

func main() {
	p, err := BuildOdd()
	dev, _ := ocl.Default()
	records, tight, out := make([]OddRecord, 2), []OddTight{{N: 4}, {N: 6}}, img.NewRGBA(image.Rect)
	resident, _ := buffers.From(dev, records)
	image.Pix[0] = 9
	fmt.Println(err, OddFunc(p, OddIn(records), 1, 2, 0, 0, 0))
	fmt.Println(records[1].A_2)
	fmt.Println(OddFunc(p, resident, 1, 2, 0, 0, 0), resident.Read(records), OddFunc_2(p, tight, OddNull{}, []byte{1}),
		OddProgram(p, image, OddOut(out), buffers.Sampler{}))
	fmt.Println(records[1].A_2, tight[1].N, out.Pix[0])
}
`

func TestGenAwkwardSource(t *testing.T) {
	files := map[string]string{
		"cl/odd.cl": awkward, "main.go": user, "inc/with.h": "#define BRANCH 100", "inc/without.h": "#define BRANCH 200",
		"common/types.h": "#pragma once\n#include \"types.h\"\n" +
			"typedef struct { char a; float3 v; int A; union { int i; float f; }; struct { short _; } in[2]; } record;\n" +
			"typedef struct __attribute__((packed)) { char c; int n; } tight;",
	}
	const flags = " cl/odd.cl -Iinc -DEXTRA=1000"
	f, elsewhere := newModule(t, files), newFolder(t, files, noDriver)
	f.oclrun(0, "gen"+flags)
	f.oclrun(0, "gen -name other"+flags)
	elsewhere.oclrun(0, "gen"+flags)
	text := f.read("odd_ocl.go")
	if text != elsewhere.read("odd_ocl.go") || text != string(ocltest.Must(format.Source([]byte(text)))) {
		t.Error("the output depends on its folder, or isn't formatted")
	}
	for _, dir := range []string{"cl", "inc", "common"} {
		ocltest.Check(t, os.RemoveAll(filepath.Join(f.dir, dir)))
	}
	if !testing.Short() { // vet analyses every dependency first
		f.exec("go", 0, "vet .")
	}
	f.exec("go", 0, "generate .")
	if !testing.Short() { // the driver compiles three kernels; examples/generated runs a simpler source
		f.exec("go", 0, "run .", "<nil> <nil>\n0\n<nil> <nil> <nil> <nil>\n1121 7 9\n")
	}

	f.write("wrong.go", `package main
import ("github.com/oclrun/oclrun/ocl/buffers"; "github.com/x448/float16")
func _(p OddProgram_2, other OtherProgram_2, r []OddRecord, b *buffers.Buffer[int32], h []float16.Float16) {
OddFunc(p, []int32{}, 0, 0, 0, 0, 0)
OddFunc(p, b, 0, 0, 0, 0, 0)
OddFunc(p, OddOut(b), 0, 0, 0, 0, 0)
OddFunc(p, r, 0.5, 0, 0, 0, 0)
OddFunc(other, r, 0, 0, 0, 0, 0)
OddFunc_2(p, []OddTight{}, OddOut(h), nil)
}`)
	f.exec("go", 1, "build .", "wrong.go:4:", "wrong.go:5:", "wrong.go:6:", "wrong.go:7:", "wrong.go:8:", "wrong.go:9:")
}

func TestGenRefusals(t *testing.T) {
	const mine = "package mine\n\nfunc Scale() {}\n"
	f := newFolder(t, map[string]string{
		"k.cl": scale, "mine.go": mine, "nul.cl": scale + "/* \x00 */",
		"bad.cl":  scale + "struct s { global int *p; };\nkernel void linked(global struct s *list) {}",
		"real.cl": "#ifdef cl_khr_fp64\n#define REAL double\n#else\n#define REAL float\n#endif\nkernel void k(REAL x) {}",
	}, noDriver)
	f.oclrun(1, "gen bad.cl", "bad.cl:3:", "-skip linked")
	f.oclrun(1, "gen nul.cl", "NUL")
	f.oclrun(1, "gen k.cl -o mine.go", "didn't write it")
	f.oclrun(1, "gen k.cl -o k.cl")
	f.oclrun(1, "gen k.cl -bare", "mine.go declares it")
	if f.read("bad_ocl.go") != "" || f.read("mine.go") != mine || f.read("k.cl") != scale {
		t.Error("a refusal changed a file")
	}
	f.oclrun(0, "gen bad.cl -skip linked -o -", "func BadScale[")
	f.oclrun(0, "gen real.cl -o -", "x float32", "depends on optional features")
	f.oclrun(0, "gen real.cl -o - -assume cl_khr_fp64", "x float64")
	f.oclrun(0, "gen k.cl")
	f.oclrun(0, "gen k.cl -check")
	f.write("k.cl", scale+"// changed\n")
	f.oclrun(1, "gen k.cl -check", "not current")
}

func TestGenFormatsEmbeddedFiles(t *testing.T) {
	f := newFolder(t, map[string]string{
		"k.cl": "#include \"e.h\"\n#include \"a_longer_name.h\"\n#include \"q.h\"\n" + scale,
		"e.h":  "", "a_longer_name.h": "// no line end", "q.h": "//`a` \t\n//go:generate false\n//`",
	}, noDriver)
	text := f.oclrun(0, "gen k.cl -o -", `"e.h": {`, `"q.h": {`)
	if want := string(ocltest.Must(format.Source([]byte(text)))); text != want {
		t.Errorf("got\n%s\nwant\n%s", text, want)
	}
}

func TestNoteOnAStructThatDependsOnAFeature(t *testing.T) {
	f := newFolder(t, map[string]string{"k.cl": `#ifdef cl_khr_fp64
		#define WORD uint
		#else
		#define WORD  int
		#endif
		typedef struct { struct { WORD w; } inner[2]; } varies;
		typedef struct { int w; } fixed;
		kernel void a(global varies *v) {}
		kernel void b(global fixed *f) {}
		kernel void c(global varies *v) {}`}, noDriver)
	cmd := exec.Command(binary, "sig", "k.cl")
	cmd.Dir = f.dir
	out := string(ocltest.Must(cmd.CombinedOutput()))
	for kernel, want := range map[string]bool{"a": true, "b": false, "c": true} {
		if strings.Contains(out, "the signature of "+kernel+" depends") != want {
			t.Errorf("kernel %s: want a note = %v in\n%s", kernel, want, out)
		}
	}
}

// The files in testdata are the release's example, as it generated them.
func TestWhatAReleaseGeneratedStillCompiles(t *testing.T) {
	old, example := folder{T: t, dir: "testdata/07f89cd"}, folder{T: t, dir: "../../examples/generated"}
	f := newModule(t, map[string]string{
		"main.go": old.read("main.go.txt"), "motion_ocl.go": old.read("motion_ocl.go.txt"),
		"motion.cl": example.read("motion.cl"), "particle.h": example.read("particle.h"),
		"mine.go": "package main\n\nfunc DriftStart() {}\n\ntype MotionConvert int\n",
	})
	f.exec("go", 0, "build -o program .")
	f.oclrun(0, "gen -bare motion.cl") // and the user's code does with what is generated now
	f.exec("go", 0, "build -o program .")
}

const naturalUser = `package main

import (
	"context"
	"errors"
	"fmt"
	"image"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/linalg"
)

func main() {
	p, err := BuildK()
	dev, _ := ocl.Default()
	x, y, n := mat.NewDense(1, 2, []float64{1, 2}), []float32{0, 0}, 2
	fmt.Println(errors.Join(err, Add(p, x, [][]float64{{10}, {20}}, n), Add(p, KOut(KConvert(y)), KConvert(x.T()), uint32(2))), y)

	a, _ := linalg.Upload[float64](dev, x)
	b, _ := buffers.From(dev, []float64{100, 200})
	for range 3 {
		err = errors.Join(err, AddEnqueue(p, a, b, n))
	}
	event, failure := AddStart(p, KOut(x), a, n)
	fmt.Println(errors.Join(err, failure, event.Wait(context.Background())), x.RawRowView(0))
	fmt.Println(Add(p, x, b, -1))

	type grid [][]float64
	pairs, _ := buffers.From(dev, []complex128{1 + 2i})
	g := grid{{0}, {0}}
	fmt.Println(errors.Join(AddEnqueue(p, KConvert(pairs), b, n), Add(p, g, KConvert(pairs), n)), g)
}

func _(p KProgram, jpeg *image.YCbCr, any image.Image, resident *buffers.Image) error {
	return errors.Join(Look(p, jpeg), Look(p, KConvert(any)), LookEnqueue(p, resident))
}
`

func TestGenTakesNaturalArguments(t *testing.T) {
	f := newModule(t, map[string]string{"main.go": naturalUser, "k.cl": `
		kernel void add(global double *mat, global const double *y, uint n) { size_t i = get_global_id(0); if (i < n) mat[i] += y[i]; }
		kernel void look(read_only image2d_array_t in) {}`})
	f.oclrun(0, "gen -bare k.cl")
	f.exec("go", 0, "run .", "<nil> [11 22]\n<nil> [311 622]\n", "-1 is out of range", "<nil> [[101] [202]]")
	f.write("wrong.go", `package main
import "gonum.org/v1/gonum/mat"
func _(p KProgram, x []float64, s *mat.SymDense) {
AddEnqueue(p, x, KNull{}, 1)
Add(p, s, x, 1)
Add(p, x, x, int8(1))
}`)
	f.exec("go", 1, "build .", "wrong.go:4:", "wrong.go:5:", "wrong.go:6:")
}
