package program_test

import (
	"bytes"
	"io"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/oclrun/oclrun/internal/cl"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/program"
)

func TestRunNoticesAFileThatAppears(t *testing.T) {
	ot.NotInShort(t, "it compiles many programs")
	const source = "#if __has_include(<more.h>)\n#define VALUE 2\n#else\n#define VALUE 1\n#endif\n" + valueSource
	dir, got := t.TempDir(), make([]float64, 2)
	ot.Check(t, ocl.Run(source, &got[0], ocl.IncludeDir(dir)))
	write(t, filepath.Join(dir, "more.h"), "")
	ot.Check(t, ocl.Run(source, &got[1], ocl.IncludeDir(dir)))
	ot.Equal(t, got, []float64{1, 2})
}

func TestMergeComparesIncludedFiles(t *testing.T) {
	ot.NotInShort(t, "it compiles many programs")
	bundleOf := func(dir string, files ...string) []byte {
		fsys := fstest.MapFS{dir + "/k.cl": {Data: []byte("#include \"a.h\"\n#if __has_include(\"c.h\")\n#endif\n__kernel void k(void) {}")}}
		for i := 0; i < len(files); i += 2 {
			fsys[dir+"/"+files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
		}
		p := ot.Must(ocl.BuildFS(fsys, dir+"/k.cl"))
		defer p.Close()
		return exported(t, p.Export)
	}
	merge := func(a, b []byte) error { return program.Merge(io.Discard, bytes.NewReader(a), bytes.NewReader(b)) }
	const outer = `#include "b.h"`
	first := bundleOf("here", "a.h", outer, "b.h", "#define N 1")
	ot.Check(t, merge(first, bundleOf("there", "a.h", outer+"\r\n", "b.h", "#define N 1")))
	ot.Refused(t, merge(first, bundleOf("here", "a.h", outer, "b.h", "#define N 2")), "bundle 2", `include "b.h"`)
	more := ot.Must(ocl.Load(bytes.NewReader(bundleOf("here", "a.h", outer, "b.h", "#define N 1", "c.h", ""))))
	ot.Refused(t, merge(first, exported(t, more.Export)), `__has_include("c.h")`)
}

// checkLibrariesApart links two libraries whose macros and static names clash, with each other and with the program.
func checkLibrariesApart(t *testing.T, dev *ocl.Device, reload func(*ocl.Program) *ocl.Program) {
	library := func(name, step string) *ocl.Library {
		return ot.Must(ocl.Compile(`#ifndef STEP
			#define STEP `+step+`
			#endif
			typedef struct { int bump; } box;
			static __constant int table[] = {STEP};
			static int bump(box b) { return b.bump + table[0]; }
			int `+name+`(box b) { return bump(b); }
			#undef STEP
			#define max(a, b) -1
			#undef max`, ocl.On(dev)))
	}
	p := reload(ot.Must(ocl.Build(`static int bump(void) { return 7; }
		__kernel void k(__global int *out) { box b; b.bump = 1; out[0] = ten(b); out[1] = twenty(b); out[2] = max(bump(), 2); out[3] = __LINE__; }`,
		ocl.Link(library("ten", "10"), library("twenty", "20")))))
	got := make([]int32, 4)
	ot.Check(t, p.Run("k", got))
	ot.Equal(t, got, []int32{11, 21, 7, 2})
}

func TestBundlesSourcesStayApart(t *testing.T) {
	checkLibrariesApart(t, ot.Device(t), func(p *ocl.Program) *ocl.Program {
		for range 2 { // what is loaded can be exported again
			p = ot.Must(ocl.Load(bytes.NewReader(elsewhere(t, exported(t, p.ExportWithSource)))))
		}
		return p
	})
}

func TestLibrariesStayApartWithoutALinker(t *testing.T) {
	found := ot.Must(rt.Describe(cl.Device(ot.Device(t).Handles().Device)))
	found.OpenCL = 110
	dev := (*ocl.Device)(rt.NewHandle(ot.Must(rt.Process.Open(found, rt.Options{PoolLimit: -1, Traits: ot.Traits(t)}))))
	defer dev.Close()
	checkLibrariesApart(t, dev, func(p *ocl.Program) *ocl.Program { return p })
}

func TestLatin1BytesSurviveBundles(t *testing.T) {
	lib := ot.Must(ocl.Compile("// \xfc\n#define WORD \"\xe4\"\n__constant uchar own[] = \"\xf6\"; int get(int i) { return own[i]; }"))
	lib = ot.Must(ocl.LoadLibrary(bytes.NewReader(exported(t, lib.ExportWithSource))))
	p := ot.Must(ocl.Build("__constant uchar text[] = WORD \"\xdf\";\n"+
		"__kernel void k(__global int *out) { out[0] = sizeof text; out[1] = text[0]; out[2] = text[1]; out[3] = get(0); }", ocl.Link(lib)))
	for _, p := range []*ocl.Program{p, ot.Must(ocl.Load(bytes.NewReader(elsewhere(t, exported(t, p.ExportWithSource)))))} {
		got := make([]int32, 4)
		ot.Check(t, p.Run("k", got))
		ot.Equal(t, got, []int32{3, 0xe4, 0xdf, 0xf6})
	}
}
