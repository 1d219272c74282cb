package strict_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	"github.com/oclrun/oclrun/internal/cltest/strict"
	ot "github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ot.Main(m) }

// A bench calls the driver through the layer, and through nothing of the library's.
type bench struct {
	*testing.T
	layer   *strict.Layer
	context cl.Context
	device  cl.Device
	queue   cl.Queue
}

func onBench(t *testing.T, test func(bench)) {
	if layer := ot.Strict(t); layer != nil {
		h := ot.Device(t).Handles()
		test(bench{t, layer, cl.Context(h.Context), cl.Device(h.Device), cl.Queue(h.Queue)})
	}
}

func pointer(b []byte) unsafe.Pointer { return unsafe.Pointer(&b[0]) }

func (b bench) buffer(size int) cl.Mem {
	m := ot.Must(b.context.NewBuffer(cl.MemReadWrite, size, nil))
	b.Cleanup(m.Release)
	return m
}

func (b bench) wrap(flags uintptr, host []byte) (cl.Mem, error) {
	return b.context.NewBuffer(flags|cl.MemUseHostPtr, len(host), pointer(host))
}

func (b bench) read(m cl.Mem, size int) []byte {
	got := make([]byte, size)
	ot.Check(b, b.queue.Read(m, true, 0, size, pointer(got), nil))
	return got
}

func (b bench) fill(m cl.Mem, v byte, size int) (ev cl.Event) {
	ot.Check(b, b.queue.Fill(m, []byte{v}, 0, size, &ev))
	b.Cleanup(ev.Release)
	return ev
}

func (b bench) refused(err error, why string) {
	b.Helper()
	if refusals := b.layer.TakeRefusals(); err == nil || len(refusals) != 1 || !strings.Contains(refusals[0], why) {
		b.Errorf("got %v and the refusals %q, want %q", err, refusals, why)
	}
}

func TestVendorIsUnknown(t *testing.T) {
	onBench(t, func(b bench) {
		info, traits := ot.Device(t).Info(), ot.Traits(t)
		if info.Platform != strict.Name || info.Vendor != strict.Name || traits.StartsUnflushed || traits.HostMemoryIsCoherent || traits.HidesNoFailure {
			t.Errorf("%v has the traits %v", info.Identity, traits)
		}
	})
}

func TestHostMemoryIsCopied(t *testing.T) {
	onBench(t, func(b bench) {
		host := []byte{1, 2, 3, 4}
		m := ot.Must(b.wrap(cl.MemReadWrite, host))
		defer m.Release()
		host[0] = 9
		ot.Equal(t, b.read(m, 4), []byte{1, 2, 3, 4})
		ot.Check(t, b.fill(m, 7, 4).Wait())
		ot.Equal(t, host, []byte{9, 2, 3, 4})

		p := ot.Must(b.queue.Map(m, cl.MapRead|cl.MapWrite, 1, 2, nil))
		ot.Equal(t, host, []byte{9, 7, 7, 4})
		*(*byte)(p) = 5
		ot.Check(t, b.queue.Unmap(m, p, nil))
		ot.Check(t, b.queue.Read(m, true, 0, 4, pointer(host), nil))
		ot.Equal(t, host, []byte{7, 5, 7, 7})
	})
}

func TestOverlappingRangesAreRefused(t *testing.T) {
	onBench(t, func(b bench) {
		host := make([]byte, 64)
		first := ot.Must(b.wrap(cl.MemReadOnly, host[:32]))
		_, err := b.wrap(cl.MemReadOnly, host[31:])
		b.refused(err, "overlaps")
		ot.Must(b.wrap(cl.MemReadOnly, host[32:])).Release()
		first.Release()
		ot.Must(b.wrap(cl.MemReadOnly, host)).Release()
	})
}

func TestReadOnlyPagesAreNotWrappedAsWritable(t *testing.T) {
	constant := ot.ReadOnlyPages(t, []byte{1, 2, 3, 4})
	onBench(t, func(b bench) {
		for _, flags := range []uintptr{cl.MemReadWrite, cl.MemReadOnly} {
			_, err := b.wrap(flags, constant)
			b.refused(err, "read-only pages")
		}
		m := ot.Must(b.wrap(cl.MemReadOnly|cl.MemHostReadOnly, constant))
		defer m.Release()
		ot.Equal(t, b.read(m, 4), constant)
	})
}

func TestNewBuffersHoldGarbage(t *testing.T) {
	onBench(t, func(b bench) {
		for _, size := range []int{1, 4096, 3<<20 + 1} {
			if i := slices.Index(b.read(b.buffer(size), size), 0); i >= 0 {
				t.Errorf("byte %d of %d is zero", i, size)
			}
		}
	})
}

func TestImageOfDepth1IsRefused(t *testing.T) {
	onBench(t, func(b bench) {
		rgba8 := cl.ImageFormat{Order: 0x10B5, Type: 0x10D2}
		_, err := b.context.NewImage(rgba8, 3, [3]int{2, 2, 1})
		b.refused(err, "depth")
		ot.Must(b.context.NewImage(rgba8, 3, [3]int{2, 2, 2})).Release()
	})
}

func TestCommandsWaitForAFlush(t *testing.T) {
	onBench(t, func(b bench) {
		m, elsewhere, other := b.buffer(4), b.buffer(4), b
		other.queue = ot.Must(b.context.NewQueue(b.device, 0))
		defer other.queue.Release()
		for name, flush := range map[string]func(cl.Event){
			"clFlush":         func(cl.Event) { ot.Check(t, b.queue.Flush()) },
			"clFinish":        func(cl.Event) { ot.Check(t, b.queue.Finish()) },
			"clWaitForEvents": func(ev cl.Event) { ot.Check(t, ev.Wait()) },
			"a blocking read": func(cl.Event) { b.read(m, 4) },
		} {
			ev := b.fill(m, 1, 4)
			ot.Check(t, other.fill(elsewhere, 2, 4).Wait())
			time.Sleep(10 * time.Millisecond) // for it to run, if nothing holds it
			if ev.Complete() {
				t.Errorf("the command has run before %s", name)
			}
			flush(ev)
			ot.Eventually(t, "the command, after "+name, ev.Complete)
		}
	})
}

func TestOnlyTheFailedCommandFails(t *testing.T) {
	onBench(t, func(b bench) {
		m := b.buffer(4)
		before := b.fill(m, 1, 4)
		b.layer.FailCommands(func(cl.Func) cl.Status { return cl.OutOfResources })
		failed := b.fill(m, 2, 4)
		ot.Equal(t, b.read(m, 4), []byte{0, 0, 0, 0})
		b.layer.FailCommands(nil)
		after, marker := b.fill(m, 3, 1), ot.Must(b.queue.Marker())
		defer marker.Release()
		ot.Check(t, errors.Join(b.queue.Finish(), before.Wait(), after.Wait(), marker.Wait()))
		ot.Equal(t, b.read(m, 4), []byte{3, 1, 1, 1})
		if err := failed.Wait(); !errors.Is(err, cl.OutOfResources) || failed.Complete() {
			t.Errorf("the failed command gave %v", err)
		}
	})
}

func TestAllocationFailsAtFirstUse(t *testing.T) {
	onBench(t, func(b bench) {
		b.layer.FailAllocations(func(size int) bool { return size > 4 })
		small, large := b.buffer(4), b.buffer(8)
		part := ot.Must(large.Sub(0, 4))
		defer part.Release()
		raw := cltest.Raw{Device: b.device, Context: b.context}
		program := ot.Must(raw.Build("__kernel void k(__global char *x) { *x = 1; }", ""))
		defer program.Release()
		k := ot.Must(program.NewKernel("k"))
		defer k.Release()
		for _, m := range []cl.Mem{large, part, small} {
			var launch cl.Event
			ot.Check(t, k.SetArg(0, 8, unsafe.Pointer(&m)))
			ot.Check(t, b.queue.Launch(k, &cl.Range{Dims: 1, Global: [3]int{1}}, &launch))
			for _, err := range []error{launch.Wait(), b.fill(m, 1, 4).Wait()} {
				if (err == nil) != (m == small) || err != nil && !errors.Is(err, cl.AllocationFailure) {
					t.Errorf("buffer %x gave %v; the small one is %x", m, err, small)
				}
			}
			launch.Release()
		}
	})
}

func TestInterceptorsSeeOnlyTheirCallersCalls(t *testing.T) {
	onBench(t, func(b bench) {
		m := b.buffer(4)
		if calls := cltest.Count(func() { b.read(m, 4) }); len(calls) != 1 || calls[cl.FnEnqueueReadBuffer] != 1 {
			t.Errorf("a read took %v", calls)
		}
	})
}
