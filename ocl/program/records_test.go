package program_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"testing"

	"github.com/oclrun/oclrun/internal/bundle"
	"github.com/oclrun/oclrun/internal/clc/access"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/program"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

// No array of pairsSource is indexed by id, so only its access record gives a size, or shows an overrun.
const (
	pairsHead   = "__kernel void pairs(__global const float *in, __global float *out, int n)"
	pairsSource = pairsHead + ` {
	int i = get_global_id(0);
	if (i < n) out[i + 1] = in[2 * i] + in[2 * i + 1];
}
`
)

// checkRecord checks that a program of pairsSource infers its size and refuses an overrun.
func checkRecord(t *testing.T, p *ocl.Program) {
	t.Helper()
	in, out := []float32{1, 2, 3, 4, 5, 6}, make([]float32, 4)
	ot.Check(t, p.Run("pairs", in, out, 3))
	ot.Equal(t, out, []float32{0, 3, 7, 11})
	err := p.Run("pairs", in[:5], out, 3)
	if e, ok := errors.AsType[*ocl.BoundsError](err); !ok || e.Param != "in" || e.Index != 5 || e.Line != 3 {
		t.Errorf("got %v", err)
	}
	if use := p.Signatures()[0].Params[0].Use; !use.Bounded {
		t.Errorf("got %+v", use)
	}
}

// checkNoRecord checks that a program of pairsSource runs, but proves nothing.
func checkNoRecord(t *testing.T, p *ocl.Program) {
	t.Helper()
	in, out := []float32{1, 2, 3, 4, 5, 6}, make([]float32, 4)
	ot.Refused(t, p.Run("pairs", in, out, 3), "GlobalSize")
	call := []any{in, out, 3, ocl.GlobalSize(3), ocl.LocalSize()}
	ot.Check(t, p.Run("pairs", call...))
	ot.Equal(t, out, []float32{0, 3, 7, 11})
	if plan := ot.Must(ot.Must(p.Kernel("pairs")).Explain(call...)); plan.Arrays[0].Proved || p.Signatures()[0].Params[0].Use.Bounded {
		t.Errorf("something is proved:\n%v", plan)
	}
}

func loaded(data []byte) *ocl.Program { return ot.Must(ocl.Load(bytes.NewReader(data))) }

func TestBundlesCarryRecords(t *testing.T) {
	built := ot.Must(ocl.Build(pairsSource))
	checkRecord(t, built)
	first := loaded(exported(t, built.Export))
	checkRecord(t, first)
	again := exported(t, first.Export)
	checkRecord(t, loaded(again))
	checkRecord(t, loaded(exported(t, func(w io.Writer) error {
		return program.Merge(w, bytes.NewReader(elsewhere(t, again)), bytes.NewReader(again))
	})))
}

func TestRawBinariesHaveRecordsOfRealBodies(t *testing.T) {
	data := ot.Must(ot.Must(ocl.Build(pairsSource)).Binary())
	p := ot.Must(ocl.LoadBinary(data, pairsSource))
	checkRecord(t, p)
	checkRecord(t, loaded(exported(t, p.Export)))
	for _, body := range []string{";", "{}", "{ if (n) return; }"} {
		p := ot.Must(ocl.LoadBinary(data, pairsHead+body))
		checkNoRecord(t, p)
		checkNoRecord(t, loaded(exported(t, p.Export)))
	}
}

func TestAWarmStartHasRecords(t *testing.T) {
	ot.NotOnOclgrind(t, "its programs stay out of the disk cache")
	if !ot.InChild() {
		cache := "OCL_CACHE=" + t.TempDir()
		ot.Child(t, cache)
		ot.Child(t, cache, "WARM=1")
		return
	}
	checkRecord(t, ot.Must(ocl.Build(pairsSource)))
	if n := ot.Device(t).Stats().Compiles; (n == 0) != (os.Getenv("WARM") != "") {
		t.Errorf("%d compilations", n)
	}
}

func TestALibraryLeavesPointersUnproved(t *testing.T) {
	lib := ot.Must(ocl.Compile(`void put(__global float *p) { p[1] = 1; }
		int at(int i) { return i + 1; }
		void advance(int *i) { ++*i; }
		float max3(__global float *p) { return p[3]; }`))
	built := ot.Must(ocl.Build(`__kernel void k(__global float *own, __global float *a, __global float *b, __global float *c, __global float *d) {
		int i = get_global_id(0), j = i;
		put(a + i);
		b[at(i)] = 1;
		advance(&j);
		c[j] = 1;
		own[i] = max3(d);
	}`, ocl.Link(lib)))
	for _, p := range []*ocl.Program{built, loaded(exported(t, built.Export))} {
		plan := ot.Must(ot.Must(p.Kernel("k")).Explain(sample.Ramp(4), sample.Ramp(5), sample.Ramp(5), sample.Ramp(5), sample.Ramp(4)))
		for i, a := range plan.Arrays {
			if bounded := p.Signatures()[0].Params[i].Use.Bounded; a.Proved != (i == 0) || bounded != (i == 0) {
				t.Errorf("%s: proved is %v, and bounded %v", a.Param, a.Proved, bounded)
			}
		}
	}
}

// forThisDevice returns a sample's first signatures and records, with a binary that runs here, and no source.
func forThisDevice(t *testing.T, data []byte) []byte {
	b := ot.Must(bundle.Read(bytes.NewReader(data)))
	fresh := ot.Must(bundle.Read(bytes.NewReader(exported(t, ot.Must(ocl.Build(string(b.Source))).Export)))).Targets[0]
	b.Source, b.Targets = "", b.Targets[:1]
	b.Targets[0].Device, b.Targets[0].Binary = fresh.Device, fresh.Binary
	return exported(t, b.Write)
}

func TestFormat1HasNoStrides(t *testing.T) {
	data := ot.Must(os.ReadFile("testdata/v1/program.oclb"))
	if !bytes.Contains(data, []byte(`"strides"`)) {
		t.Fatal("the sample has no strides to distrust")
	}
	p := loaded(forThisDevice(t, data))
	checkProgram(t, p, nil)
	for _, data := range [][]byte{data, exported(t, p.Export)} {
		for _, param := range ot.Must(program.Inspect(bytes.NewReader(data))).Binaries[0].Kernels[0].Params {
			if use := param.Use; use.Strides != [3]sigparse.Stride{} || use.Bounded || !use.ByID {
				t.Errorf("%s has %+v", param.Name, use)
			}
		}
	}
}

// The sample was written by format 2 from pairsSource, and must never be made anew.
func TestSampleOfFormat2(t *testing.T) {
	const analysis = 1 // that made its record
	data := ot.Must(os.ReadFile("testdata/v2/program.oclb"))
	out := make([]float32, 2)
	ot.Check(t, loaded(data).Run("pairs", []float32{1, 2}, out, 1, ocl.GlobalSize(1)))
	ot.Equal(t, out, []float32{0, 3})
	if p := loaded(forThisDevice(t, data)); access.Version == analysis {
		checkRecord(t, p)
	} else {
		checkNoRecord(t, p)
	}
}
