package ocl_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

const pairType = "typedef struct { float scale; int shift; } pair;\n"

func librarySource(functions int) string {
	text := pairType + `#define BONUS 100
		static float secret_helper(float x) { return x * 1.0f; }
		float apply(pair p, float x) { return secret_helper(x) * p.scale + p.shift; }
		int row(void) { return get_global_id(1); }
		int lane(void) { return get_local_id(0); }
	`
	for i := range functions {
		text += fmt.Sprintf("float f%d(float x) { for (int i = 0; i < %d; i++) x = sin(x) * %d.5f + exp(-x * x) / (2 + cos(x)); return x; }\n", i, i%5+2, i)
	}
	return text
}

const linkedSource = `__kernel void k(__global float *x, pair p) { size_t i = get_global_id(0); x[i] = apply(p, x[i]) + BONUS; }`

type pair struct {
	Scale float32
	Shift int32
}

func checkLinked(t *testing.T, libs ...*ocl.Library) {
	t.Helper()
	x := ramp(3)
	ot.Check(t, ocl.Run(linkedSource, x, pair{2, 1}, ocl.Link(libs...)))
	ot.Equal(t, x, []float32{103, 105, 107})
}

func TestLibraryWithoutSource(t *testing.T) {
	var bundle bytes.Buffer
	ot.Check(t, ot.Must(ocl.Compile(librarySource(3))).Export(&bundle))
	if bytes.Contains(bundle.Bytes(), []byte("* p.scale")) {
		t.Error("the bundle holds a function's body")
	}
	_, err := ocl.Load(bytes.NewReader(bundle.Bytes()))
	ot.Refused(t, err, "use LoadLibrary")
	lib := ot.Must(ocl.LoadLibrary(&bundle))
	checkLinked(t, lib)
	checkLinked(t, lib, lib, ot.Must(ocl.Compile(pairType+"float other(pair p) { return p.scale; }")))

	x := ramp(4)
	ot.Check(t, ocl.Run(pairType+"float apply(pair, float);\n#define BONUS 0\n"+linkedSource, x, pair{1, 1}, ocl.Link(lib)))
	ot.Equal(t, x, []float32{2, 3, 4, 5})
	ot.Refused(t, ocl.Run(linkedSource, x, struct{ Scale, Shift float32 }{}, ocl.Link(lib)), "Shift is float32")
	ot.Refused(t, ocl.Run(`__kernel void k(__global float *x) { x[get_global_id(0)] = row(); }`, x, ocl.Link(lib)), "uses dimension 1")
	ot.Refused(t, ocl.Run(`__kernel void k(__global float *x) { x[get_global_id(0)] = lane(); }`, x, ocl.Link(lib)), "works with its group")

	p := ot.Must(ocl.Build(linkedSource, ocl.Link(lib)))
	ot.Refused(t, p.ExportWithSource(&bundle), "loaded without")
	lib.Close()
	ot.Check(t, p.Run("k", x, pair{0, 0}))
	ot.Equal(t, x, constant(4, float32(100)))
	_, err = ocl.Build(linkedSource, ocl.Link(lib))
	ot.Refused(t, err, "after Close")
}

func TestMissingSymbolIsNamed(t *testing.T) {
	_, err := ocl.Build("float absent(float);\n__kernel void k(__global float *x) { *x = absent(*x); }", ocl.Link(ot.Must(ocl.Compile(librarySource(0)))))
	if e, ok := errors.AsType[*ocl.BuildError](err); !ok || !strings.Contains(e.Log, "absent") {
		t.Errorf("got %v", err)
	}
}

func TestChangedLibraryRebuilds(t *testing.T) {
	for _, want := range []float64{1, 2} {
		lib := ot.Must(ocl.Compile(fmt.Sprintf("double get(void) { return %v; }", want)))
		p, err := ocl.Build(valueSource, ocl.Define("VALUE", "get()"), ocl.Link(lib))
		ot.Equal(t, []float64{value(t, p, err)}, []float64{want})
	}
}
