package instrument_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

const histogram = `__kernel void k(__global const int *labels, __global int *counts) {
	atomic_inc(&counts[labels[get_global_id(0)]]);
}`

func badLabel(label int64) ocl.BoundsError {
	return ocl.BoundsError{Kernel: "k", Param: "counts", File: "test.cl", Line: 2, Index: label, Len: 3, Write: true}
}

func TestEveryWayOfLaunchingReports(t *testing.T) {
	onlyOnCPU(t)
	dev := deviceWith(t, on)
	k := kernelIn(t, dev, histogram)
	good, bad := ot.Must(buffers.From(dev, []int32{0, 2, 2})), ot.Must(buffers.From(dev, []int32{0, 2, 1 << 30}))
	counts := ot.Must(buffers.New[int32](dev, 3))
	for name, launch := range map[string]func(args ...any) error{
		"Run":     k.Run,
		"Enqueue": k.Enqueue,
		"Start":   func(args ...any) error { return ot.Must(k.Start(args...)).Wait(t.Context()) },
	} {
		t.Run(name, func(t *testing.T) {
			ot.Check(t, launch(good, ocl.Out(counts)))
			err := launch(bad, ocl.Out(counts))
			const message = "ocl: k: argument 2 (counts): test.cl:2 wrote to counts[1073741824], outside its 3 elements, in work-item 2:\n" +
				"\tatomic_inc(&counts[labels[get_global_id(0)]]);"
			found(t, err, badLabel(1<<30), message)
			ot.Check(t, launch(good, counts))
			ot.Equal(t, sample.Read(t, counts), []int32{2, 0, 4})
		})
	}
	ot.Check(t, dev.Finish())
}

func TestGoroutinesGetTheirOwnFindings(t *testing.T) {
	onlyOnCPU(t)
	k := kernelIn(t, deviceWith(t, on), histogram)
	var all sync.WaitGroup
	for label := range int32(8) {
		all.Go(func() {
			for range 10 {
				counts := make([]int32, 3)
				if err := k.Run([]int32{label}, counts); label >= 3 {
					found(t, err, badLabel(int64(label)))
				} else if err != nil || counts[label] != 1 {
					t.Errorf("got %v, %v", counts, err)
				}
			}
		})
	}
	all.Wait()
}

func TestIncludedAndLinkedCodeIsChecked(t *testing.T) {
	onlyOnCPU(t)
	dev := ocl.On(deviceWith(t, on))
	lib := ot.Must(ocl.Compile(`typedef struct { int n; } index;
		static int offset(void) { return 1; }
		int fetch(__global const int *from, index i) {
			return from[i.n + offset()]; // linked
		}`, dev))
	files := fstest.MapFS{
		"put.h": {Data: []byte("\r\nvoid put(__global int *to, int n) {\r\n\tto[n] = 7; // included\r\n}\r\n")},
		"k.cl": {Data: []byte(`#include "put.h"
			static int offset(void) { return 2; }
			__kernel void k(__global int *x, __global const int *at) {
				index i = {at[0]};
				x[0] = fetch(x, i) + offset();
				put(x, at[1]);
			}`)},
	}
	built := ot.Must(ocl.BuildFS(files, "k.cl", ocl.Link(lib), dev))
	var bundle bytes.Buffer
	ot.Check(t, built.ExportWithSource(&bundle))
	for _, p := range []*ocl.Program{built, ot.Must(ocl.Load(&bundle, dev))} {
		x := []int32{0, 10, 20}
		found(t, p.Run("k", x, []int32{2, 0}), ocl.BoundsError{Kernel: "k", Param: "x", File: "<source>", Line: 4, Index: 3, Len: 3}, "// linked")
		found(t, p.Run("k", x, []int32{0, 3}), ocl.BoundsError{Kernel: "k", Param: "x", File: "put.h", Line: 3, Index: 3, Len: 3, Write: true}, "\tto[n] = 7; // included")
		ot.Check(t, p.Run("k", x, []int32{1, 1}))
		ot.Equal(t, x, []int32{22, 7, 20})
	}
}

func TestWhatCantBeInstrumentedKeepsGuardZones(t *testing.T) {
	onlyOnCPU(t)
	ot.NotOnOclgrind(t, "it has no assembler, and reports the overrun itself")
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	dev := deviceWith(t, on)
	var bundle bytes.Buffer
	ot.Check(t, ot.Must(ocl.Build(histogram, ocl.On(dev))).Export(&bundle))
	for why, k := range map[string]*ocl.Kernel{
		"no source": ot.Must(ot.Must(ocl.Load(&bundle, ocl.On(dev))).Kernel("k")),
		"assembly":  kernelIn(t, dev, strings.Replace(histogram, "{", `{ __asm__("");`, 1)),
		"refuses":   kernelIn(t, dev, "typedef int oclrun_bounds;"+histogram),
	} {
		log.Reset()
		counts, sizes := make([]int32, 3), []any{ocl.GlobalSize(2), ocl.LocalSize(1)}
		err := k.Run(append(sizes, []int32{1, 4}, counts)...)
		found(t, err, ocl.BoundsError{Kernel: "k", Param: "counts", Index: 4, Len: 3, Write: true})
		ot.Check(t, k.Run(append(sizes, []int32{1, 2}, counts)...))
		ot.Equal(t, counts, []int32{0, 1, 1})
		if text := log.String(); strings.Count(text, "only guard zones") != 1 || !strings.Contains(text, why) {
			t.Errorf("%s: the log has %s", why, text)
		}
	}
}

func TestAFaultEndsEveryLoop(t *testing.T) {
	onlyOnCPU(t)
	dev := deviceWith(t, on)
	for name, body := range map[string]string{
		"a search":          "int i = id; while (next[i] != -1) i = next[i];",
		"a goto":            "int i = id; again: i = next[i]; if (i != -1) goto again;",
		"a barrier":         "__local int i; if (id == 0) i = 0; barrier(CLK_LOCAL_MEM_FENCE); while (i != -1) { barrier(CLK_LOCAL_MEM_FENCE); if (id == 0) i = next[i]; barrier(CLK_LOCAL_MEM_FENCE); }",
		"a skipped barrier": "for (int i = 0; i != -1;) { i = next[i]; if (i != -1) continue; barrier(CLK_LOCAL_MEM_FENCE); }",
		"a counted barrier": `__local int sum[4]; sum[id] = 0;
			for (int n = 0; n < 300; n++) { for (int i = id; i != -1; i = next[i]) sum[id]++; barrier(CLK_LOCAL_MEM_FENCE); }`,
	} {
		t.Run(name, func(t *testing.T) {
			k := kernelIn(t, dev, fmt.Sprintf("__kernel void k(__global const int *next, __global int *done) { int id = get_local_id(0); %s done[id] = 1; }", body))
			done, sizes := make([]int32, 4), []any{ocl.GlobalSize(4), ocl.LocalSize(4)}
			instrumented(t, k, append(sizes, done, done)...)
			// A read that is left out gives 0, which leads back to the start.
			err := k.Run(append(sizes, []int32{1, 2, 3, 99}, done)...)
			if e, ok := errors.AsType[*ocl.BoundsError](err); !ok || e.Index != 99 {
				t.Errorf("got %v", err)
			}
			ot.Equal(t, done, make([]int32, 4))
			ot.Check(t, k.Run(append(sizes, []int32{1, 2, 3, -1}, done)...))
			ot.Equal(t, done, []int32{1, 1, 1, 1})
		})
	}
}

func TestVariablesOutliveALaunch(t *testing.T) {
	p, err := ocl.Build(`__global int total = 5;
		__kernel void add(__global const int *x, __global const int *at) { total += x[at[0]]; }
		__kernel void get(__global int *out) { out[0] = total; }`, ocl.Flags("-cl-std=CL2.0"), ocl.On(deviceWith(t, on)))
	if _, refused := errors.AsType[*ocl.BuildError](err); refused {
		t.Skip("the device has no program-scope variables")
	}
	ot.Check(t, err)
	out := make([]int32, 1)
	ot.Check(t, p.Run("add", []int32{1, 2}, []int32{1}))
	ot.Check(t, p.Run("get", out))
	ot.Equal(t, out, []int32{7})
}

func TestTheLargestGroupsRun(t *testing.T) {
	dev := deviceWith(t, all)
	n := min(dev.Info().MaxWorkGroupSize, dev.Info().MaxWorkItemSizes[0])
	k := kernelIn(t, dev, `__kernel void k(__global int *x) {
		int i = get_global_id(0), sum = 0, kept[24];
		for (int j = 0; j < 24; j++) kept[j] = x[i] + j;
		for (int j = 0; j < 24; j++) sum += kept[(j + x[i]) % 24];
		x[i] = sum;
	}`)
	x := ramp(n, 0)
	instrumented(t, k, x, ocl.LocalSize(n))
	ot.Check(t, k.Run(x, ocl.LocalSize(n)))
	ot.Equal(t, x, ot.Make(n, func(i int) int32 { return int32(24*i + 276) }))
}
