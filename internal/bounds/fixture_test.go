package bounds_test

import (
	"encoding/binary"
	"regexp"
	"testing"

	"github.com/oclrun/oclrun/internal/bounds"
	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// checkerOf returns the checker of a kernel with the given body. It has two arrays and two scalars, and has its
// ids in x and y if it mentions them.
func checkerOf(t testing.TB, body string) *bounds.Checker {
	t.Helper()
	source := "__kernel void k(__global int *a, __global int *b, int w, int h) {"
	if regexp.MustCompile(`\bx\b`).MatchString(body) {
		source += "int x = get_global_id(0);"
	}
	if regexp.MustCompile(`\by\b`).MatchString(body) {
		source += "int y = get_global_id(1);"
	}
	tokens, err := cpp.Run([]cpp.Source{{Name: "k.cl", Text: source + body + "}"}}, cpp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	unit, failure := clc.Read(tokens, nil)
	if failure != nil {
		t.Fatal(failure)
	}
	kernels := unit.Kernels()
	record := kernels.Record("k")
	if record == nil {
		t.Fatalf("no record of %s", body)
	}
	return bounds.NewKernel(kernels.Kernel("k"), record).NewChecker()
}

// A call gives the lengths of a and b, and the values of w and h.
type call struct{ a, b, w, h int }

func (c call) args() []bounds.Arg {
	return []bounds.Arg{
		{Size: 4 * int64(c.a)}, {Size: 4 * int64(c.b)},
		{Bytes: binary.LittleEndian.AppendUint32(nil, uint32(c.w))}, {Bytes: binary.LittleEndian.AppendUint32(nil, uint32(c.h))},
	}
}

func over(global ...int) bounds.Launch {
	l := bounds.Launch{Dims: len(global), Global: [3]int{1, 1, 1}}
	copy(l.Global[:], global)
	return l
}

func inGroups(global, local int) bounds.Launch {
	l := over(global)
	l.Local = [3]int{local, 1, 1}
	return l
}

func from(offset, global int) bounds.Launch {
	l := over(global)
	l.Offset[0] = offset
	return l
}

const (
	stencil = `int i = y * w + x;
		if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
		a[i] = b[i - 1] + b[i + 1] + b[i - w] + b[i + w] - 4 * b[i];`
	// groupSum adds up the group's array t.
	groupSum = `barrier(CLK_LOCAL_MEM_FENCE);
		for (int k = 4; k > 0; k >>= 1) {
			if (get_local_id(0) < k) t[get_local_id(0)] += t[get_local_id(0) + k];
			barrier(CLK_LOCAL_MEM_FENCE);
		}
		if (get_local_id(0) == 0) a[get_group_id(0)] = t[0];`
	matrixProduct = `if (x >= w || y >= h) return;
		int sum = 0;
		for (int k = 0; k < h; k++) sum += b[y * h + k] * b[k * w + x];
		a[y * w + x] = sum;`
)
