package buffers_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

func TestAdoptRefusesAnImage(t *testing.T) {
	dev := ot.Device(t)
	if !dev.Info().Images {
		t.Skip("the device has no images")
	}
	rgba8 := cl.ImageFormat{Order: 0x10B5, Type: 0x10D2}
	image := ot.Must(cl.Context(dev.Handles().Context).NewImage(rgba8, 2, [3]int{4, 4, 1}))
	defer image.Release()
	_, err := buffers.Adopt[int32](dev, uintptr(image))
	ot.Refused(t, err, "is an image", "clCreateBuffer")
}

func TestKernelsDoNotReadAWriteOnlyBuffer(t *testing.T) {
	const n = 1024
	const source = `
		__kernel void set(__global int *x) { if (get_global_id(0) % 2 == 0) x[get_global_id(0)] = 7; }
		__kernel void add(__global int *x) { x[get_global_id(0)] += 1; }
		__kernel void again(__global int *x) { size_t i = get_global_id(0); x[i] = 1; x[i] = x[i] + 1; }
		__kernel void count(__global int *x) { atomic_inc(x + get_global_id(0)); }`
	dev, program := ot.Device(t), ot.Must(ocl.Build(source))
	defer program.Close()
	mem := ot.Must(cl.Context(dev.Handles().Context).NewBuffer(cl.MemWriteOnly, 8*n, nil))
	defer mem.Release()
	part := ot.Must(mem.Sub(4*n, 4*n))
	defer part.Release()
	whole, plain := ot.Must(buffers.Adopt[int32](dev, uintptr(mem))), ot.Must(buffers.New[int32](dev, n))
	defer whole.Close()
	for _, b := range []*buffers.Buffer[int32]{ot.Must(whole.View(0, n)), ot.Must(buffers.Adopt[int32](dev, uintptr(part)))} {
		ot.Check(t, b.Fill(2))
		for _, name := range []string{"add", "again"} {
			k := ot.Must(program.Kernel(name))
			ot.Check(t, k.Run(plain)) // its plan must not serve the next call
			ot.Refused(t, k.Run(b), "CL_MEM_WRITE_ONLY", "the kernel reads it")
		}
		for name, copied := range map[string]bool{"set": false, "count": true} {
			if text := fmt.Sprint(ot.Must(ot.Must(program.Kernel(name)).Explain(b))); strings.Contains(text, "gets a copy") != copied {
				t.Errorf("the plan is %s", text)
			}
		}
		ot.Check(t, program.Run("set", b))
		ot.Check(t, ot.Must(program.Kernel("count")).Enqueue(b))
		ot.Equal(t, sample.Read(t, b), ot.Make(n, func(i int) int32 { return int32(8 - i%2*5) }))
		b.Close()
	}
}
