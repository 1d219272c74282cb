package sample

import (
	"fmt"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

// PairType declares Pair in OpenCL C.
const PairType = "typedef struct { float scale; int shift; } pair;\n"

// LibrarySource returns a library with some slow functions to compile.
func LibrarySource(functions int) string {
	text := PairType + `#define BONUS 100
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

// LinkedSource is a kernel, k, that calls LibrarySource.
const LinkedSource = `__kernel void k(__global float *x, pair p) { size_t i = get_global_id(0); x[i] = apply(p, x[i]) + BONUS; }`

// Pair is the struct that LinkedSource takes.
type Pair struct {
	Scale float32
	Shift int32
}

// CheckLinked checks LinkedSource with libraries.
func CheckLinked(t *testing.T, libs ...*ocl.Library) {
	t.Helper()
	x := Ramp(3)
	ot.Check(t, ocl.Run(LinkedSource, x, Pair{2, 1}, ocl.Link(libs...)))
	ot.Equal(t, x, []float32{103, 105, 107})
}
