package launch_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

const (
	printingHelper = `#define SAY(n) print##f("<kernel %d>\n", n)
void say(int n) { SAY(n); }
`
	printingKernel = "kernel void k(global int *x, int n) { say(n); x[get_global_id(0)] = n; }"
)

// A printingCase launches k once with n, and waits for it in its own way.
type printingCase struct {
	name   string
	launch func(n int) error
}

func printingCases(t *testing.T) []printingCase {
	const source = printingHelper + printingKernel
	dev := ot.Device(t)
	p := ot.Must(ocl.Build(source, ocl.On(dev)))
	k := ot.Must(p.Kernel("k"))
	x, resident := make([]int32, 1), ot.Must(buffers.New[int32](dev, 1))
	run := func(p *ocl.Program) func(int) error {
		return func(n int) error { return p.Run("k", x, n, ocl.GlobalSize(1), ocl.LocalSize(1)) }
	}
	enqueueThen := func(wait func() error) func(int) error {
		return func(n int) error {
			ot.Check(t, k.Enqueue(resident, n))
			return wait()
		}
	}
	quiet := ot.Must(ocl.Build("kernel void k(global int *x) { x[get_global_id(0)]++; }", ocl.On(dev)))
	lib := ot.Must(ocl.Compile(printingHelper, ocl.On(dev)))
	var bundle, libBundle bytes.Buffer
	ot.Check(t, p.Export(&bundle))
	ot.Check(t, lib.Export(&libBundle))
	loadedLib := ot.Must(ocl.LoadLibrary(&libBundle, ocl.On(dev)))

	return []printingCase{
		{"Run", run(p)},
		{"Run on a buffer", func(n int) error { return k.Run(resident, n) }},
		{"Start and Wait", func(n int) error { return ot.Must(k.Start(x, n)).Wait(t.Context()) }},
		{"Start and Read", func(n int) error {
			ot.Must(k.Start(resident, n))
			return resident.Read(x)
		}},
		{"Enqueue and Finish", enqueueThen(dev.Finish)},
		{"Enqueue and Read", enqueueThen(func() error { return resident.Read(x) })},
		{"Enqueue and another kernel's Run", enqueueThen(func() error { return quiet.Run("k", resident) })},
		{"checked mode", run(ot.Must(ocl.Build(source, ocl.On(ot.Device(t, device.Checked())))))},
		{"a library", run(ot.Must(ocl.Build(printingKernel, ocl.Link(lib))))},
		{"a loaded library", run(ot.Must(ocl.Build(printingKernel, ocl.Link(loadedLib))))},
		{"a bundle", run(ot.Must(ocl.Load(&bundle, ocl.On(dev))))},
		{"a raw binary", run(ot.Must(ocl.LoadBinary(ot.Must(p.Binary()), "kernel void k(global int *x, int n) {}", ocl.On(dev))))},
	}
}

// The child's output goes to a pipe, for which C buffers it.
func TestPrintfAppearsBeforeTheWaitReturns(t *testing.T) {
	if ot.InChild() {
		for n, c := range printingCases(t) {
			ot.Check(t, c.launch(n))
			fmt.Printf("<host %d> %s\n", n, c.name)
		}
		return
	}
	out := ot.Child(t)
	for n := range strings.Count(out, "<host ") {
		if want := fmt.Sprintf("<kernel %[1]d>\n<host %[1]d>", n); !strings.Contains(out, want) {
			t.Fatalf("the output lacks %q:\n%s", want, out)
		}
	}
}
