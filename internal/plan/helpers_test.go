package plan

import (
	"errors"
	"fmt"
	"reflect"
	"testing"
	"unsafe"

	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/pixels"
)

type buildOption struct{}

var testFace = NewFace[Arg, Option, Sampler, buildOption](func(kernel, param string, index int, cause error) error {
	return fmt.Errorf("%s: argument %d (%s): %w", kernel, index+1, param, cause)
}, func(_ Overrun, text string) error { return errors.New(text) })

func global(n ...int) Option { return Sized(GlobalSize, n) }
func local(n ...int) Option  { return Sized(LocalSize, n) }
func offset(n ...int) Option { return Sized(GlobalOffset, n) }
func in(v any) Arg           { return Bare(v).With(In) }
func out(v any) Arg          { return Bare(v).With(Out) }
func convert(v any) Arg      { return Bare(v).With(Convert) }

// describe returns a device that is only described, with the traits of the driver's table.
func describe(platform, kind string, sharesMemory bool) Device {
	info := &driver.Info{
		Identity: driver.Identity{Platform: platform, Name: "the device", AddressBits: 64},
		Type:     kind, OpenCL: 120, SharesMemory: sharesMemory, BaseAlign: 128,
		MaxBuffer: 1 << 40, ConstantMemory: 64 << 10, LocalMemory: 32 << 10,
		MaxWorkGroupSize: 1024, MaxWorkItemSizes: [3]int{1024, 1024, 64},
	}
	traits := driver.TraitsOf(info)
	return Device{Info: info, Traits: &traits, Sizes: &driver.UsualSizes, SubBuffers: true, ThreadStack: 8 << 20, Memory: fakeMemory{}}
}

var (
	nvidia     = describe("NVIDIA CUDA", "gpu", false)
	pocl       = describe("Portable Computing Language", "cpu", true)
	unknownGPU = describe("Acme", "gpu", false)
	integrated = describe("Acme", "gpu", true)
)

// fakeMemory knows buffers of type *buffer, and at most one pinned array.
type fakeMemory struct{ pinned unsafe.Pointer }

func (fakeMemory) Resident(v any) (Resident, error) {
	b, ok := v.(*buffer)
	switch {
	case !ok:
		return nil, nil
	case b.closed:
		return nil, errors.New("use after Close")
	}
	return b, nil
}

func (fakeMemory) Available() int64 { return 1 << 40 }

func (fakeMemory) MappingFailed() bool { return false }

func (fakeMemory) CheckImage(*pixels.Image) error { return nil }

func (fakeMemory) CheckReadWriteImage(*pixels.Image) error { return nil }

func (m fakeMemory) IsPinned(p unsafe.Pointer, _ int) bool { return p == m.pinned }

type buffer struct {
	Description
	closed bool
}

func (b *buffer) Describe(d *Description) { *d = b.Description }

// newBuffer returns a buffer of n float32 on dev.
func newBuffer(dev Device, n int) *buffer {
	b := &buffer{Description: Description{Device: dev.Info, Elem: reflect.TypeFor[float32]()}}
	b.Extent = Extent{Allocation: uintptr(unsafe.Pointer(b)), Size: 4 * n}
	return b
}

// floats returns n numbers that start on a page.
func floats(n int) []float32 { return unsafe.Slice((*float32)(layout.NewAligned(4*n, pageAlign)), n) }

// kernelOn returns source's first kernel, as if it were built for dev.
func kernelOn(t testing.TB, dev Device, source string) *Kernel {
	t.Helper()
	flat, err := cpp.Run([]cpp.Source{{Name: "<source>", Text: source}}, cpp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	unit, failure := clc.Read(flat, nil)
	if failure != nil {
		t.Fatal(failure)
	}
	set := unit.Kernels()
	name := set.Heads()[0].Name
	k := &Kernel{Sig: set.Kernel(name), Record: set.Record(name), Device: dev, Face: testFace, MaxGroup: dev.Info.MaxWorkGroupSize}
	k.Init()
	return k
}

// mustPlan plans a call that is right.
func mustPlan(t testing.TB, k *Kernel, args ...any) *Plan {
	t.Helper()
	p := k.NewPlan()
	if err := p.Make(args, BuiltKernel); err != nil {
		t.Fatal(err)
	}
	return p
}

const mulSource = `__kernel void mul(__global const float *a, __global const float *b, __global float *c) {
	size_t i = get_global_id(0);
	c[i] = a[i] * b[i];
}`

// over returns a kernel with the pointers x and y, and the id in i.
func over(body string) string {
	return "__kernel void k(__global float *x, __global float *y) { size_t i = get_global_id(0); " + body + " }"
}
