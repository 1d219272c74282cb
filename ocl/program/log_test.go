package program_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/device"
)

var warningLine = regexp.MustCompile(`^(.+:[0-9]+):[0-9]+: (warning|note): `)

// checkLog checks that a log has warnings at just these places, and nothing else but notes.
func checkLog(t *testing.T, log string, want ...string) {
	t.Helper()
	var got []string
	for line := range strings.Lines(log) {
		parts := warningLine.FindStringSubmatch(line)
		if parts == nil {
			t.Errorf("the log has the line %q", line)
		} else if parts[2] == "warning" {
			got = append(got, parts[1])
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("want warnings at %q, got:\n%s", want, log)
	}
}

// isolate gives a test a process of its own, without NVIDIA's cache. That driver gives no warnings for a source
// from there, nor after any build with -w.
func isolate(t *testing.T) bool { return ot.Isolate(t, "CUDA_CACHE_DISABLE=1") }

func TestLogNamesTheUsersLines(t *testing.T) {
	if !isolate(t) {
		return
	}
	files := fstest.MapFS{
		"my dir/h.h": {Data: []byte("#ifndef H\n#define H\nint one(void) { return 1.5f; }\n#endif")},
		"my dir/k.cl": {Data: []byte(`#include "h.h"
#if __OPENCL_VERSION__ < 100
#warning not taken
#else
#warning taken
#endif
kernel void k(global int *x) {
	*x = HALF + one() + two();
	*x = HALF;
}`)},
	}
	var many strings.Builder // so many kernels are cached as an object on PoCL
	for i := range 9 {
		fmt.Fprintf(&many, "kernel void k%d(void) {}\n", i)
	}
	check := func(dev *ocl.Device) {
		lib := ot.Must(ocl.Compile("\nint two(void) { return 2.5f; }", ocl.On(dev)))
		defer lib.Close()
		checkLog(t, lib.Log(), "<source>:2")

		linked := ot.Must(ocl.BuildFS(files, "my dir/k.cl", ocl.Define("HALF", "0.5f"), ocl.Link(lib)))
		defer linked.Close()
		checkLog(t, linked.Log(), "<source>:2", "my dir/h.h:3", "my dir/k.cl:5", "my dir/k.cl:9")
		ot.Check(t, linked.Run("k", new(int32))) // which saves it again

		sources := []ocl.Source{{Name: "a.cl", Text: many.String()}, {Name: "b.cl", Text: "\n#warning here"}}
		several := ot.Must(ocl.BuildSources(sources, ocl.On(dev)))
		defer several.Close()
		checkLog(t, several.Log(), "b.cl:2")
	}
	dev := ot.Device(t)
	check(dev)
	check(dev) // from memory
	other := ot.Device(t, device.PoolLimit(67890))
	check(other)
	if n := other.Stats().Compiles; n != 0 && !ot.Traits(t).QuotesByLineNumber {
		t.Errorf("%d programs didn't come from the disk cache", n)
	}
}

// The sources have the same tokens, which makes them one to PoCL's own cache.
func TestLogFollowsEdits(t *testing.T) {
	if !isolate(t) {
		return
	}
	const source = "kernel void k(global int *x) { *x = 1.5f; }"
	checkLog(t, ot.Must(ocl.Build(source)).Log(), "<source>:1")
	checkLog(t, ot.Must(ocl.Build("#warning new\n\n"+source)).Log(), "<source>:1", "<source>:3")

	t.Setenv("OCL_CACHE", "off") // leaves only the driver's
	checkLog(t, ot.Must(ocl.Build(source, ocl.On(ot.Device(t, device.PoolLimit(78901))))).Log(), "<source>:1")
}

func TestLogIsEmptyWithoutWarnings(t *testing.T) {
	checkLog(t, ot.Must(ocl.Build("#ifdef cl_khr_fp64\n#endif\nkernel void k(global int *x) { *x = 1; }")).Log())
	checkLog(t, (*ocl.Program)(nil).Log())
	checkLog(t, new(ocl.Program).Log())
	checkLog(t, (*ocl.Library)(nil).Log())
}

func TestWarningsAreInTheDebugLog(t *testing.T) {
	if !ot.Isolate(t, "OCL_CACHE=off", "CUDA_CACHE_DISABLE=1") {
		return
	}
	var debug bytes.Buffer
	slog.SetDefault(slog.New(slog.NewTextHandler(&debug, &slog.HandlerOptions{Level: slog.LevelDebug})))
	p := ot.Must(ocl.Build("kernel void k(void) {}\n#warning logged"))
	if want := "<source>:2:2: warning: logged"; !strings.Contains(debug.String(), want) {
		t.Errorf("the debug log lacks %q:\n%s", want, &debug)
	}
	ot.Check(t, p.Close())
	checkLog(t, p.Log())
}
