package program_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

// overrun has kernels write past their array, each at another kind of line.
func overrun(t *testing.T) {
	files := fstest.MapFS{
		"h.h": {Data: []byte(`#ifndef H
#define H
void put(global int *x) {
	x[101] = 1;
}
void shared(global int *x) { x[102] = 1; }
#endif`)},
		"k.cl": {Data: []byte(`kernel void first(global int *x) { x[100] = 1; }
#include "h.h"
/* a comment
   of two lines */
#if __OPENCL_VERSION__ >= 100 && defined STORE
kernel void included(global int *x) { put(x); shared(x); }
kernel void branch(global int *x) {
#ifdef UNSET
	x[0] = 1;
#else
	STORE(x, 103); /* why */ // */ /* ??/ .
#endif
	x[104] = \
		1;
}
#endif`)},
	}
	p := ot.Must(ocl.BuildFS(files, "k.cl", ocl.Define("STORE(x, i)", "x[i] = 1"), ocl.Flags("-Wno-trigraphs")))
	checkLog(t, p.Log())
	lib := ot.Must(ocl.Compile("\n\nvoid far(global int *x) { x[105] = 1; }"))
	linked := ot.Must(ocl.Build("kernel void linked(global int *x) {\n x[106] = 1; far(x); }", ocl.Link(lib)))
	for name, p := range map[string]*ocl.Program{"first": p, "included": p, "branch": p, "linked": linked} {
		ot.Check(t, p.Run(name, make([]int32, 4), ocl.GlobalSize(1), ocl.Unchecked()))
	}
}

func TestOclgrindQuotesTheUsersLine(t *testing.T) {
	if ot.InChild() {
		if !ot.Traits(t).Simulator {
			t.Fatal("these kernels would damage a real device's memory")
		}
		overrun(t)
		return
	}
	if _, err := exec.LookPath("oclgrind"); err != nil {
		t.Skip("Oclgrind isn't installed")
	}
	cache := t.TempDir()
	for _, start := range []string{"cold", "warm"} {
		child := ot.Command(t, "OCL_DEVICE=oclgrind", "OCL_CACHE="+cache, "OCL_CHECK=", "OCLTEST_STRICT=")
		cmd := exec.Command("oclgrind", child.Args...)
		cmd.Env = child.Env
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		reports := regexp.MustCompile(` \(column [0-9]+\)|\t`).ReplaceAllString(string(out), "")
		for _, want := range []string{
			"At line 1 of k.cl:\n  /* kernel void first(global int *x) { x[100] = 1; }\n",
			"At line 4 of h.h:\n  x[101] = 1;\n",
			"At line 6 of h.h:\n  h.h: void shared(global int *x) { x[102] = 1; }  |  k.cl: kernel void included(",
			"At line 11 of k.cl:\n  STORE(x, 103);",
			"At line 13 of k.cl:\n  x[104] =\n",
			"At line 3 of <source>:\n  (source not available)\n", // Oclgrind keeps none for a linked program
			"At line 2 of <source>:\n  (source not available)\n",
		} {
			if !strings.Contains(reports, want) {
				t.Errorf("a %s start's reports lack %q", start, want)
			}
		}
		if t.Failed() {
			t.Fatal(reports)
		}
	}
}
