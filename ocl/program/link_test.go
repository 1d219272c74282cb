package program_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
)

func TestLibraryWithoutSource(t *testing.T) {
	ot.NotInShort(t, "it compiles many programs")
	var bundle bytes.Buffer
	ot.Check(t, ot.Must(ocl.Compile(sample.LibrarySource(3))).Export(&bundle))
	if bytes.Contains(bundle.Bytes(), []byte("* p.scale")) {
		t.Error("the bundle holds a function's body")
	}
	_, err := ocl.Load(bytes.NewReader(bundle.Bytes()))
	ot.Refused(t, err, "use LoadLibrary")
	lib := ot.Must(ocl.LoadLibrary(&bundle))
	sample.CheckLinked(t, lib)
	sample.CheckLinked(t, lib, lib, ot.Must(ocl.Compile(sample.PairType+"float other(pair p) { return p.scale; }")))

	x := sample.Ramp(4)
	ot.Check(t, ocl.Run(sample.PairType+"float apply(pair, float);\n#define BONUS 0\n"+sample.LinkedSource, x, sample.Pair{Scale: 1, Shift: 1}, ocl.Link(lib)))
	ot.Equal(t, x, []float32{2, 3, 4, 5})
	ot.Refused(t, ocl.Run(sample.LinkedSource, x, struct{ Scale, Shift float32 }{}, ocl.Link(lib)), "Shift is float32")
	ot.Refused(t, ocl.Run(`__kernel void k(__global float *x) { x[get_global_id(0)] = row(); }`, x, ocl.Link(lib)), "uses dimension 1")
	ot.Refused(t, ocl.Run(`__kernel void k(__global float *x) { x[get_global_id(0)] = lane(); }`, x, ocl.Link(lib)), "works with its group")

	p := ot.Must(ocl.Build(sample.LinkedSource, ocl.Link(lib)))
	ot.Refused(t, p.ExportWithSource(&bundle), "loaded without")
	lib.Close()
	ot.Check(t, p.Run("k", x, sample.Pair{Scale: 0, Shift: 0}))
	ot.Equal(t, x, sample.Constant(4, float32(100)))
	_, err = ocl.Build(sample.LinkedSource, ocl.Link(lib))
	ot.Refused(t, err, "after Close")
}

func TestMissingSymbolIsNamed(t *testing.T) {
	_, err := ocl.Build("float absent(float);\n__kernel void k(__global float *x) { *x = absent(*x); }", ocl.Link(ot.Must(ocl.Compile(sample.LibrarySource(0)))))
	if e, ok := errors.AsType[*ocl.BuildError](err); !ok || !strings.Contains(e.Log, "absent") {
		t.Errorf("got %v", err)
	}
}

func TestChangedLibraryRebuilds(t *testing.T) {
	ot.NotInShort(t, "it compiles many programs")
	for _, want := range []float64{1, 2} {
		lib := ot.Must(ocl.Compile(fmt.Sprintf("double get(void) { return %v; }", want)))
		p, err := ocl.Build(valueSource, ocl.Define("VALUE", "get()"), ocl.Link(lib))
		ot.Equal(t, []float64{value(t, p, err)}, []float64{want})
	}
}
