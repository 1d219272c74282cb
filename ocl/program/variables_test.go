package program_test

import (
	"bytes"
	"errors"
	"sync"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/cluster"
)

const (
	counter      = "__global int count = 40;\nint next(void) { return ++count; }\n"
	ticketKernel = "__kernel void k(__global int *out) { out[get_global_id(0)] = next(); }"
)

// withVariables returns the flag under which the device has program-scope variables, or skips the test.
func withVariables(t *testing.T) ocl.BuildOption {
	if ot.Traits(t).LosesVariables {
		t.Skip("the driver loses program-scope variables")
	}
	var err error
	for _, std := range []string{"-cl-std=CL2.0", "-cl-std=CL3.0"} {
		var p *ocl.Program
		if p, err = ocl.Build(counter+ticketKernel, ocl.Flags(std)); err == nil {
			ot.Check(t, p.Close())
			return ocl.Flags(std)
		}
		if _, refused := errors.AsType[*ocl.BuildError](err); !refused {
			t.Fatal(err)
		}
	}
	t.Skip("the device has no program-scope variables: ", err)
	return ocl.BuildOption{}
}

func checkTickets(t *testing.T, p *ocl.Program, want ...int32) {
	t.Helper()
	got := make([]int32, len(want))
	for i := range got {
		ot.Check(t, p.Run("k", got[i:i+1]))
	}
	ot.Equal(t, got, want)
}

func TestVariablesBelongToOneBuild(t *testing.T) {
	std := withVariables(t)
	lib := ot.Must(ocl.Compile(counter, std))
	lib = ot.Must(ocl.LoadLibrary(bytes.NewReader(exported(t, lib.Export))))
	for name, build := range map[string]func() (*ocl.Program, error){
		"program scope": func() (*ocl.Program, error) { return ocl.Build(counter+ticketKernel, std) },
		"static": func() (*ocl.Program, error) {
			return ocl.Build("int next(void) { static int n = 40; return ++n; }\n"+ticketKernel, std)
		},
		"library": func() (*ocl.Program, error) { return ocl.Build(ticketKernel, std, ocl.Link(lib)) },
	} {
		t.Run(name, func(t *testing.T) {
			first := ot.Must(build())
			checkTickets(t, first, 41, 42)
			checkTickets(t, ot.Must(build()), 41) // from the disk cache
			bundle := exported(t, first.Export)
			for range 2 {
				checkTickets(t, ot.Must(ocl.Load(bytes.NewReader(bundle))), 41, 42)
			}
			checkTickets(t, first, 43)
		})
	}
}

// The two kernels share no buffer, so only the variable can put them in order.
func TestVariablesOrderLaunches(t *testing.T) {
	p := ot.Must(ocl.Build(`volatile __global int total = 0;
		__kernel void add(int n) { for (int i = 0; i < n; i++) total++; }
		__kernel void get(__global int *out) { *out = total; }`, withVariables(t)))
	add, n := ot.Must(p.Kernel("add")), int32(5_000_000)
	if ot.Traits(t).Simulator {
		n = 100
	}
	var got int32
	ot.Check(t, p.Run("get", &got))
	for round := range int32(3) {
		ot.Check(t, add.Enqueue(n, ocl.GlobalSize(1)))
		ot.Must(add.Start(n, ocl.GlobalSize(1)))
		ot.Check(t, p.Run("get", &got))
		ot.Equal(t, []int32{got}, []int32{2 * n * (round + 1)})
	}
}

func TestReadingABinaryLeavesVariablesAlone(t *testing.T) {
	std := withVariables(t)
	t.Setenv("OCL_CACHE", "off")
	p := ot.Must(ocl.Build(counter+ticketKernel, std))
	data := ot.Must(p.Binary())
	checkTickets(t, p, 41)
	for range 2 {
		loaded := ot.Must(ocl.LoadBinary(data, "int next(void);"+ticketKernel, std))
		ot.Must(loaded.Binary())
		var got int32
		ot.Check(t, loaded.Run("k", &got, ocl.GlobalSize(1), ocl.LocalSize()))
		ot.Equal(t, []int32{got}, []int32{41})
	}
}

func TestEachRunStartsFromInitialValues(t *testing.T) {
	std := withVariables(t)
	got := make([]int32, 4)
	var wg sync.WaitGroup
	for i := range 3 {
		wg.Go(func() {
			if err := ocl.Run(counter+ticketKernel, got[i:i+1], std); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	ot.Check(t, ocl.Run(counter+ticketKernel, got[3:], std))
	ot.Equal(t, got, []int32{41, 41, 41, 41})
}

func TestClusterRefusesVariablesThatChange(t *testing.T) {
	std := withVariables(t)
	g := ot.Must(cluster.New(ot.Device(t)))
	defer g.Close()
	out := make([]int32, 2)
	ot.Refused(t, g.Run(counter+ticketKernel, cluster.Split(out), std), "<source>:2:", "cluster", "pass it as an argument")
	ot.Check(t, g.Run("__global int table[] = {5, 6};\nint next(void) { return table[1]; }"+ticketKernel, cluster.Split(out), std))
	ot.Equal(t, out, []int32{6, 6})
}

func TestDriverThatLosesVariablesRefusesThem(t *testing.T) {
	if !ot.Traits(t).LosesVariables {
		t.Skip("the driver keeps program-scope variables, or refuses them itself")
	}
	_, err := ocl.Build(counter+ticketKernel, ocl.Flags("-cl-std=CL2.0"))
	if ot.Refused(t, err, "<source>:2:", "program-scope variable"); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}
