package buffers_test

import (
	"testing"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

func TestMain(m *testing.M) { ot.Main(m) }

func TestBuffers(t *testing.T) {
	ot.EachPath(t, func(t *testing.T, dev *ocl.Device) {
		step := dev.Info().BaseAlign / 4
		b, want := ot.Must(buffers.New[int32](dev, 3*step)), make([]int32, 3*step)
		ot.Equal(t, sample.Read(t, b), want)
		ot.Check(t, b.WriteAt([]int32{1, 2, 3}, 1))
		copy(want[1:], []int32{1, 2, 3})

		low, mid, high := ot.Must(b.View(0, step)), ot.Must(b.View(step, 2*step)), ot.Must(ot.Must(b.View(step, 3*step)).View(step, 2*step))
		ot.Check(t, mid.Fill(10))
		add := sample.Kernel(t, sample.AddSource, "add", ocl.On(dev))
		ot.Check(t, add.Enqueue(low, mid, 100))
		ot.Check(t, high.CopyFrom(mid))
		ot.Check(t, add.Enqueue(high, high, 0))
		ot.Check(t, add.Enqueue(mid, ocl.In(high), 5)) // changes only a copy
		ot.Check(t, add.Enqueue(mid, ocl.Out(low), 1))
		for i := range step {
			v := want[i] + 110
			want[i], want[step+i], want[2*step+i] = v+1, v, 2*v
		}
		ot.Equal(t, sample.Read(t, b), want)
		part := make([]int32, 2)
		ot.Check(t, high.ReadAt(part, 1))
		ot.Equal(t, part, []int32{222, 224})

		_, err := b.View(0, 4*step)
		ot.Refused(t, err, "within")
		ot.Refused(t, b.Read(part), "2 elements", "ReadAt")
		ot.Refused(t, b.WriteAt(part, 3*step-1), "within")
		ot.Refused(t, b.CopyFrom(low), "View")
		ot.Refused(t, add.Run(b, mid, 0, ocl.GlobalSize(step)), "overlaps")
		ot.Refused(t, add.Enqueue(part, mid, 0, ocl.GlobalSize(1)), "(a)", "no host arrays")
		ot.Refused(t, add.Run(ot.Must(buffers.New[uint32](dev, step)), mid, 0), "Buffer[uint32]", "int32")

		ot.Check(t, b.Close())
		ot.Check(t, b.Close())
		ot.Refused(t, b.Read(want), "after Close")
		ot.Equal(t, sample.Read(t, mid), want[step:2*step])
	})
}

func TestOddBuffers(t *testing.T) {
	dev := ot.Device(t)
	triples := ot.Must(buffers.New[[3]int16](dev, 200_001))
	ot.Check(t, triples.Fill([3]int16{1, 2, 3}))
	ot.Equal(t, sample.Read(t, triples), sample.Constant(200_001, [3]int16{1, 2, 3}))

	empty := ot.Must(buffers.From(dev, []float32{}))
	ot.Check(t, empty.Fill(1))
	ot.Check(t, empty.CopyFrom(empty))
	ot.Check(t, sample.RunMul(empty, empty, empty))
	ot.Check(t, ocl.Run(`__kernel void k(__global float *x, int n) { for (int i = 0; i < n; i++) x[i] = 1; }`, empty, 0))
	ot.Equal(t, sample.Read(t, empty), nil)

	_, err := buffers.New[string](dev, 1)
	ot.Refused(t, err, "Go pointers")
	_, err = buffers.New[float64](dev, 1<<62)
	ot.Refused(t, err, "largest buffer")
	_, err = buffers.New[float64](dev, -1)
	ot.Refused(t, err, "-1 elements")
}

func TestMixingWithAnotherLibrary(t *testing.T) {
	dev := ot.Device(t)
	h := dev.Handles()
	context := ot.Must(cl.NewContext(cl.Platform(h.Platform), cl.Device(h.Device)))
	queue, mem := ot.Must(context.NewQueue(cl.Device(h.Device), 0)), ot.Must(context.NewBuffer(cl.MemReadWrite, 16, nil))
	defer context.Release()
	defer queue.Release()
	defer mem.Release()
	_, err := buffers.Adopt[int32](dev, uintptr(mem))
	ot.Refused(t, err, "another context")

	adopted := ot.Must(device.Adopt(device.Handles{Queue: uintptr(queue)}))
	b, again := ot.Must(buffers.Adopt[int32](adopted, uintptr(mem))), ot.Must(buffers.Adopt[int32](adopted, uintptr(mem)))
	data := []int32{1, 2, 3, 4}
	ot.Check(t, queue.Write(mem, false, 0, 16, unsafe.Pointer(&data[0]), nil))
	p := ot.Must(ocl.Build(sample.AddSource, ocl.On(adopted)))
	ot.Check(t, ot.Must(p.Kernel("add")).Enqueue(b, again, 1))
	got := make([]int32, 4)
	ot.Check(t, queue.Read(cl.Mem(b.Handle()), true, 0, 16, unsafe.Pointer(&got[0]), nil))
	ot.Equal(t, got, []int32{3, 5, 7, 9})

	for _, closer := range []func() error{adopted.Close, b.Close, again.Close, p.Close} {
		ot.Check(t, closer())
	}
	ot.Check(t, queue.Read(mem, true, 0, 16, unsafe.Pointer(&data[0]), nil)) // they are still the other library's
	ot.Equal(t, data, got)
}
