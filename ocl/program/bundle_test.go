package program_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/oclrun/oclrun/internal/bundle"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/program"
)

func exported(t *testing.T, export func(io.Writer) error) []byte {
	var b bytes.Buffer
	ot.Check(t, export(&b))
	return b.Bytes()
}

func checkProgram(t *testing.T, p *ocl.Program, err error, options ...any) {
	t.Helper()
	ot.Check(t, err)
	sample.CheckMul(t, 1009, func(args ...any) error { return p.Run("mul", append(args, options...)...) })
}

func TestBundleInAnotherProcess(t *testing.T) {
	if !ot.InChild() {
		data := exported(t, ot.Must(ocl.Build(sample.MulSource+sample.ParticleSource)).Export)
		for _, body := range []string{"a[i] * b[i]", "p[i].mass", "get_global_id(0)"} {
			if bytes.Contains(data, []byte(body)) {
				t.Errorf("the bundle holds %q", body)
			}
		}
		ot.Child(t, "OCL_CACHE=off", "POCL_CACHE_DIR="+t.TempDir(), "BUNDLE="+write(t, filepath.Join(t.TempDir(), "k.oclb"), string(data)))
		return
	}
	p, err := ocl.Load(ot.Must(os.Open(os.Getenv("BUNDLE"))))
	checkProgram(t, p, err)
	ot.Refused(t, p.Run("mul", sample.Ramp(1), []float64{1}, sample.Ramp(1)), "mul: argument 2 (b)", "[]float64")
	ot.Refused(t, p.Run("mul", sample.Ramp(2), sample.Ramp(2), sample.Ramp(2), ocl.GlobalSize(3)), "(a)", "2 elements")
	ot.Refused(t, p.Run("move", []struct{ Mass float64 }{{}}), "particle.mass")
	if n := ot.Device(t).Stats().Compiles; n != 0 {
		t.Errorf("%d compilations", n)
	}
}

// elsewhere returns the bundle as another kind of machine would have made it.
func elsewhere(t *testing.T, data []byte) []byte {
	b := ot.Must(bundle.Read(bytes.NewReader(data)))
	b.Targets[0].Device.Name, b.Targets[0].Binary = "Abacus 2000", []byte("beads")
	return exported(t, b.Write)
}

func TestBundlesOfOtherMachines(t *testing.T) {
	ot.NotInShort(t, "it compiles many programs")
	p := ot.Must(ocl.Build("#if ONE\n"+sample.MulSource+"\n#endif", ocl.Define("ONE", 1), ocl.Flags("-cl-mad-enable")))
	here := exported(t, p.Export)
	there := elsewhere(t, here)
	_, err := ocl.Load(bytes.NewReader(there))
	ot.Refused(t, err, "bundle holds:  Abacus 2000", "machine has: "+ot.Device(t).Info().Name)
	_, err = ocl.Load(bytes.NewReader(here), ocl.Define("N", 1))
	ot.Refused(t, err, "built already")

	fallback, err := ocl.Load(bytes.NewReader(elsewhere(t, exported(t, p.ExportWithSource))))
	checkProgram(t, fallback, err)

	merge := func(bundles ...[]byte) func(io.Writer) error {
		return func(w io.Writer) error {
			return program.Merge(w, ot.Make(len(bundles), func(i int) io.Reader { return bytes.NewReader(bundles[i]) })...)
		}
	}
	both := exported(t, merge(there, here, exported(t, fallback.Export)))
	if c := ot.Must(program.Inspect(bytes.NewReader(both))); len(c.Binaries) != 2 || c.HasSource {
		t.Errorf("the merged bundle holds %d binaries", len(c.Binaries))
	}
	merged, err := ocl.Load(bytes.NewReader(both))
	checkProgram(t, merged, err)
	ot.Refused(t, merge(here, exported(t, ot.Must(ocl.Build(sample.AddSource)).Export))(io.Discard), "bundle 2", "another source")

	lib := ot.Must(ocl.LoadLibrary(bytes.NewReader(elsewhere(t, exported(t, ot.Must(ocl.Compile(sample.LibrarySource(1))).ExportWithSource)))))
	linked := ot.Must(ocl.Load(bytes.NewReader(elsewhere(t, exported(t, ot.Must(ocl.Build(sample.LinkedSource, ocl.Link(lib))).ExportWithSource)))))
	x := sample.Ramp(1)
	ot.Check(t, linked.Run("k", x, sample.Pair{Scale: 2, Shift: 1}))
	ot.Equal(t, x, []float32{103})
}

func TestRawBinary(t *testing.T) {
	data := ot.Must(ot.Must(ocl.Build(sample.MulSource)).Binary())
	if ot.Device(t).Info().ComputeCapability > 0 && !bytes.Contains(data, []byte(".entry mul(")) {
		t.Error("the binary is not PTX")
	}
	p, err := ocl.LoadBinary(data, sample.MulSource)
	checkProgram(t, p, err)
	for _, body := range []string{";", "{}"} {
		p, err := ocl.LoadBinary(data, "__kernel void mul(__global const float *a, __global const float *b, __global float *c)"+body)
		checkProgram(t, p, err, ocl.GlobalSize(1009), ocl.LocalSize())
		ot.Refused(t, p.Run("mul", sample.Ramp(1), sample.Ramp(1), sample.Ramp(1)), "its body is in a binary")
	}
}

// The samples are testdata/mul.cl, compiled as testdata/README.md says.
func TestPortableBinaries(t *testing.T) {
	source, info := string(ot.Must(os.ReadFile("testdata/mul.cl"))), ot.Device(t).Info()
	for file, taken := range map[string]bool{"mul.spv": info.IL != "", "mul.spir": info.Has("cl_khr_spir")} {
		p, err := ocl.LoadBinary(ot.Must(os.ReadFile("testdata/"+file)), source)
		if t.Log(file, "taken:", taken); taken {
			checkProgram(t, p, err)
		} else if !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s gave %v", file, err)
		}
	}
}

// The samples were written by format 1, and must never be made anew. Whether or
// not one of their binaries suits the device, they must load.
func TestSamplesOfFormat1(t *testing.T) {
	data := ot.Must(os.ReadFile("testdata/v1/program.oclb"))
	p, err := ocl.Load(bytes.NewReader(data))
	checkProgram(t, p, err)
	contents := ot.Must(program.Inspect(bytes.NewReader(data)))
	for _, b := range contents.Binaries {
		k := b.Kernels[0]
		if c := k.Params[2]; !k.Usage.Known || c.String() != "__global float*" || c.Type.Elem.Size != 4 || !c.Use.Overwritten || !k.Params[0].Use.ReadOnly {
			t.Errorf("%v has %+v", b.Device, k)
		}
	}
	if len(contents.Binaries) != 2 {
		t.Errorf("the sample has %d binaries", len(contents.Binaries))
	}
	sample.CheckLinked(t, ot.Must(ocl.LoadLibrary(ot.Must(os.Open("testdata/v1/library.oclb")))))
}
