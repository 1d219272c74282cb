package program_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/driver"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

// Each condition selects a parameter's type. The kernel reports the compiler's choice, and its signature the parser's.
func TestParserFollowsTheCompilersConditions(t *testing.T) {
	conditions := []string{"0xFFFFFFFFFFFFFFFF + 1 > 0", "(1 << 63) < 0", "__has_attribute(WHICH)", "__is_identifier(plain)"}
	source, params, body := "#define WHICH packed\n", "", ""
	for i, condition := range conditions {
		source += fmt.Sprintf("#if 0\n#elif %s\n#define T%d long\n#else\n#define T%[2]d short\n#endif\n", condition, i)
		params += fmt.Sprintf(", T%d x%[1]d", i)
		body += fmt.Sprintf("out[%d] = sizeof x%[1]d;", i)
	}
	line := strings.Count(source, "\n") + 1
	p := ot.Must(ocl.Build(source + "__kernel void k(__global int *out" + params + ") {" + body + "out[4] = __LINE__; }"))
	defer p.Close()
	got := make([]int32, 5)
	ot.Check(t, p.Run("k", got, 0, 0, 0, 0))
	parsed := ot.Make(4, func(i int) int32 { return int32(p.Signatures()[0].Params[i+1].Type.Size) })
	ot.Equal(t, got, append(parsed, int32(line)))
	if got[3] != 8 {
		t.Error("plain is an identifier")
	}
}

func TestErrorInABranchThatOnlyTheParserTakes(t *testing.T) {
	var v int32
	ot.Check(t, ocl.Run("#if !__is_identifier(plain)\n#error no\n#include <absent>\n#endif\n__kernel void k(__global int *v) { *v = 3; }", &v))
	ot.Equal(t, []int32{v}, []int32{3})
}

func TestMessagesKeepTheirLinesAmongConditions(t *testing.T) {
	_, err := ocl.Build("#if 0\n\n#elif 1\n#ifndef A\n#endif\n#else\n#endif\nint f(void) { return oops; }")
	ot.Refused(t, err, "<source>:8:", "oops")
	_, err = ocl.Build("\n#if 1 +\n#endif")
	ot.Refused(t, err, "<source>:2:")
}

// hiddenOptions makes the driver add options to every build, for no reason that oclrun can see.
func hiddenOptions(options *string) {
	cl.Intercept(func(fn cl.Func, a []uintptr) uintptr {
		if fn != cl.FnBuildProgram && fn != cl.FnCompileProgram {
			return cl.Call(fn, a)
		}
		a[3] = uintptr(unsafe.Pointer(unsafe.StringData(*options)))
		return cl.Call(fn, a)
	})
}

func TestKeptAnswersAboutMacrosAreChecked(t *testing.T) {
	ot.NotInShort(t, "it compiles many programs")
	if !ot.Isolate(t, "OCL_CACHE="+t.TempDir()) {
		return
	}
	var options string
	hiddenOptions(&options)
	for i, step := range []struct {
		options string
		want    int
	}{
		{"-D__WIDTH=2 -D__TYPE=char\x00", 2},
		{"-D__WIDTH=3 -D__TYPE=char\x00", 3},
		{"-D__WIDTH=3 -D__TYPE=int\x00", 12},
		{"-D__TYPE=int\x00", 4},
	} {
		options = step.options
		p := ot.Must(ocl.Build(fmt.Sprintf(`#ifndef __WIDTH
			#define __WIDTH 1
			#endif
			typedef struct { __TYPE parts[__WIDTH]; } item;
			__kernel void k%d(__global item *x) {}`, i)))
		if got := p.Signatures()[0].Params[0].Type.Elem.Size; got != step.want {
			t.Errorf("with %q an item has %d bytes", options, got)
		}
		ot.Check(t, p.Close())
	}
}

func TestOptionsFromTheDriversEnvironment(t *testing.T) {
	info := ot.Device(t).Info()
	variables := driver.OptionVariables(&driver.Info{Identity: driver.Identity(info.Identity)})
	if len(variables) != 1 {
		t.Skip("the driver has no one variable for build options")
	}
	if !ot.InChild() {
		cache := "OCL_CACHE=" + t.TempDir()
		ot.Child(t, cache, variables[0]+"=-Dreal=int -Dn=3")
		ot.Child(t, cache, variables[0]+"=-Dreal=float")
		return
	}
	const source = `__kernel void k(__global real *x) { *x = 7; }`
	whole, fraction := make([]int32, 1), make([]float32, 1)
	if os.Getenv(variables[0]) == "-Dreal=float" {
		ot.Check(t, ocl.Run(source, fraction))
		ot.Equal(t, fraction, []float32{7})
		return
	}
	ot.Check(t, ocl.Run(source, whole))
	ot.Equal(t, whole, []int32{7})
	// A driver may go on with the first value. What it then builds must not serve the second process.
	ot.Check(t, os.Setenv(variables[0], "-Dreal=float"))
	if err := ocl.Run(source, fraction); err != nil {
		ot.Refused(t, err, "wants __global int*")
	} else {
		ot.Equal(t, fraction, []float32{7})
	}
}

func TestCPlusPlusProvesNothing(t *testing.T) {
	cpp := ocl.Flags("-cl-std=CLC++")
	p, err := ocl.Build(`__kernel void k(__global int *x, __global int *y) { size_t i = get_global_id(0); (i ? x[i] : y[i]) = 9; }`, cpp)
	if _, refused := errors.AsType[*ocl.BuildError](err); refused {
		t.Skip("the compiler has no C++ for OpenCL")
	}
	ot.Check(t, err)
	defer p.Close()
	x, y := make([]int32, 3)[1:], make([]int32, 3)[1:]
	ot.Refused(t, p.Run("k", x, y), "C++ for OpenCL")
	ot.Check(t, p.Run("k", x, y, ocl.GlobalSize(2), ocl.LocalSize()))
	ot.Equal(t, append(x, y...), []int32{0, 9, 9, 0})
}

func TestFlagsThatChangeTypesAreRefused(t *testing.T) {
	_, err := ocl.Build(valueSource, ocl.Flags("-fpack-struct=1"))
	ot.Refused(t, err, "-fpack-struct", "attributes")
}

func TestRawBinaryIsReadWithItsCompilersMacros(t *testing.T) {
	const source = `#if defined __clang__ && __is_identifier(plain)
		typedef long number;
		#else
		typedef short number;
		#endif
		__kernel void k(__global number *x) { x[get_global_id(0)] += sizeof(number); }`
	built := ot.Must(ocl.Build(source))
	defer built.Close()
	data := ot.Must(built.Binary())
	p := ot.Must(ocl.LoadBinary(data, source))
	defer p.Close()
	x := []int64{1, 2}
	if strings.HasPrefix(string(data), "BC") { // the driver's bytes are SPIR, which any compiler might have made
		ot.Refused(t, p.Run("k", x), "kernel k depends on")
		return
	}
	ot.Refused(t, p.Run("k", make([]int16, 8)[:2]), "[]int16")
	ot.Check(t, p.Run("k", x))
	ot.Equal(t, x, []int64{9, 10})
}

func TestPortableBinaryHasUnknownMacros(t *testing.T) {
	file := "testdata/mul.spv"
	if info := ot.Device(t).Info(); info.Has("cl_khr_spir") {
		file = "testdata/mul.spir"
	} else if info.IL == "" {
		t.Skip("the device takes neither SPIR nor SPIR-V")
	}
	data, mul := ot.Must(os.ReadFile(file)), string(ot.Must(os.ReadFile("testdata/mul.cl")))
	x := []float32{1}
	typed := "#ifdef cl_khr_fp64\n#define float double\n#endif\n" + mul
	ot.Refused(t, ot.Must(ocl.LoadBinary(data, typed)).Run("mul", x, x, x), "depends on cl_khr_fp64", "-U")
	p, err := ocl.LoadBinary(data, typed, ocl.Flags("-Ucl_khr_fp64"))
	checkProgram(t, p, err)

	indexed := "#if __OPENCL_C_VERSION__ >= 200\n#define get_global_id(d) 0\n#endif\n" + mul
	ot.Refused(t, ot.Must(ocl.LoadBinary(data, indexed)).Run("mul", x, x, x), "its body depends on __OPENCL_C_VERSION__")

	harmless := "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\ntypedef double unused;\n#endif\n" + mul
	p, err = ocl.LoadBinary(data, harmless)
	checkProgram(t, p, err)
}
