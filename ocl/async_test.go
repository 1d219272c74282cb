package ocl_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

func TestStart(t *testing.T) {
	ot.EachPath(t, func(t *testing.T, dev *ocl.Device) {
		add := kernel(t, addSource, "add", ocl.On(dev))
		for _, n := range []int{0, 100, ot.Scale(t, 1_100_000, 7)} {
			ones, x, y := constant(n, int32(1)), make([]int32, n), make([]int32, n)
			b := ot.Must(buffers.New[int32](dev, n))
			first := ot.Must(add.Start(ones, x, 1))
			second := ot.Must(add.Start(x, b, 1, ocl.After(first)))
			third := ot.Must(add.Start(b, y, 1)) // it follows second, through b
			ot.Check(t, device.WaitAll(t.Context(), first, second, third))
			ot.Equal(t, y, constant(n, int32(4)))
			if times := ot.Must(first.Times()); n > 100 && (times.Kernel <= 0 || dev.Stats().BytesShared == 0 && times.Upload*times.Download == 0) {
				t.Errorf("the times are %+v", times)
			}
			ot.Must(add.Start(ones, y, 0))
			ot.Check(t, dev.Finish())
			ot.Equal(t, y, constant(n, int32(5)))
		}
		failing := ot.Must(add.Start([]int32{1000}, ocl.Convert([]int8{0}), 0))
		ot.Refused(t, failing.Wait(t.Context()), "out of range")
		ot.Refused(t, add.Run([]int32{1}, []int32{1}, 1, ocl.After(failing)), "an earlier launch failed")
	})
}

// stall holds up the driver's next wait until release is called.
func stall(t *testing.T) (stalled <-chan struct{}, release func()) {
	reached, gate := make(chan struct{}), make(chan struct{})
	var taken atomic.Bool
	cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
		if (fn == cl.FnWaitForEvents || fn == cl.FnFinish || fn == cl.FnGetEventInfo) && !taken.Swap(true) {
			close(reached)
			<-gate
		}
		return cl.Call(fn, args)
	})
	return reached, func() { close(gate) }
}

func TestWaitingAndClosingDuringALaunch(t *testing.T) {
	dev := ot.Must(ocl.Open("", device.PoolLimit(12345)))
	p, ones := ot.Must(ocl.Build(addSource, ocl.On(dev))), ot.Must(buffers.From(dev, []int32{1}))
	add, x, y := ot.Must(p.Kernel("add")), []int32{1}, []int32{2}
	stalled, release := stall(t)
	slow := ot.Must(add.Start(ones, x, 1))
	<-stalled

	quick := ot.Must(add.Start(ones, y, 1)) // independent work gets past it
	if i, err := device.WaitAny(t.Context(), slow, quick); i != 1 || err != nil {
		t.Errorf("WaitAny gave %d, %v", i, err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := slow.Wait(ended); !errors.Is(err, context.Canceled) {
		t.Errorf("Wait gave %v", err)
	}
	ot.Check(t, quick.Wait(ended))
	ot.Check(t, errors.Join(dev.Close(), ones.Close(), p.Close(), p.Close(), dev.Close()))
	release()
	<-slow.Done()
	ot.Check(t, slow.Wait(ended))
	ot.Equal(t, append(x, y...), []int32{3, 4})
}

func TestEnqueueDoesNotWaitForARead(t *testing.T) {
	dev := ot.Device(t)
	add, x, got := kernel(t, addSource, "add"), ot.Must(buffers.From(dev, []int32{1})), []int32{0}
	ot.Check(t, add.Enqueue(x, x, 0))
	stalled, release := stall(t)
	done := make(chan error)
	go func() { done <- x.Read(got) }()
	<-stalled
	ot.Check(t, add.Enqueue(x, x, 0))
	release()
	ot.Check(t, <-done)
	ot.Equal(t, append(got, read(t, x)...), []int32{2, 4})
}

func TestIndependentWorkTakesSeparateQueues(t *testing.T) {
	dev := ot.Device(t, device.PoolLimit(23456))
	add, table := kernel(t, addSource, "add", ocl.On(dev)), ot.Must(buffers.New[int32](dev, 64))
	x, y := ot.Must(buffers.New[int32](dev, 64)), ot.Must(buffers.New[int32](dev, 64))
	var queues []uintptr
	cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
		if fn == cl.FnEnqueueNDRangeKernel {
			queues = append(queues, args[0])
		}
		return cl.Call(fn, args)
	})
	ot.Check(t, errors.Join(add.Enqueue(table, x, 1), add.Enqueue(table, y, 1), add.Enqueue(table, x, 1), dev.Finish()))
	if queues[0] == queues[1] || queues[0] != queues[2] {
		t.Errorf("the queues were %x", queues)
	}
}

// stress has 64 goroutines share a kernel and a counter, in every way of launching.
func stress(t *testing.T, launches int) {
	const goroutines, n = 64, 67
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	dev := ot.Device(t)
	add, ones := kernel(t, addSource, "add"), constant(n, int32(1))
	zeros, counter := ot.Must(buffers.New[int32](dev, n)), ot.Must(buffers.New[int32](dev, n))
	var counted atomic.Int32
	var wg sync.WaitGroup
	for g := range goroutines {
		wg.Go(func() {
			r := rand.New(rand.NewPCG(4, uint64(g)))
			own, want := ot.Must(buffers.New[int32](dev, n)), int32(0)
			for range (launches + goroutines - 1) / goroutines {
				v, got := r.Int32N(100), make([]int32, n)
				var err error
				least, most := want+v, want+v
				switch r.IntN(6) {
				case 0:
					err, least, most = add.Run(ones, got, v), v+1, v+1
				case 1:
					err = ot.Must(add.Start(own, ocl.Out(got), v)).Wait(t.Context())
				case 2:
					err, want = errors.Join(add.Enqueue(zeros, own, v), own.Read(got)), want+v
				case 3:
					ot.Must(add.Start(zeros, own, v))
					want += v
					continue
				default: // a Read sees every launch that any goroutine enqueued before it
					err = add.Enqueue(zeros, counter, 1)
					if least, most = counted.Add(1), int32(launches); v < 90 && err == nil {
						continue
					}
					err = errors.Join(err, counter.Read(got))
				}
				if err != nil || got[0] < least || got[0] > most || got[n-1] != got[0] {
					t.Errorf("got %v, %v; want %d to %d", got, err, least, most)
					return
				}
			}
		})
	}
	wg.Wait()
	ot.Equal(t, read(t, counter), constant(n, counted.Load()))
}

func TestManyGoroutines(t *testing.T) { stress(t, ot.Scale(t, 100_000, 640)) }

func TestManyGoroutinesOnTheFake(t *testing.T) {
	if ot.Isolate(t, "OCL_CACHE=off", "OCL_DEVICE=") {
		cltest.UseFake()
		stress(t, 100_000)
	}
}

func residentBytes(t *testing.T) int {
	debug.FreeOSMemory()
	statm := strings.Fields(string(ot.Must(os.ReadFile("/proc/self/statm"))))
	pages, err := strconv.Atoi(statm[1])
	ot.Check(t, err)
	return pages * os.Getpagesize()
}

func TestAMillionLaunchesLeaveNothing(t *testing.T) {
	ot.NotOnOclgrind(t, "too slow")
	if runtime.GOOS != "linux" || raceDetector {
		t.Skip("it reads the process's size from /proc, which the race detector inflates")
	}
	if !ot.Isolate(t) {
		return
	}
	dev := ot.Device(t)
	add, zeros, sum := kernel(t, addSource, "add"), ot.Must(buffers.New[int32](dev, 64)), ot.Must(buffers.New[int32](dev, 64))
	host := make([]int32, 64)
	launch := func(n int) (handles int64, bytes int) {
		for i := range n {
			switch i % 100_000 / 2000 {
			case 0:
				ot.Check(t, add.Run(zeros, host, 1))
			case 1:
				ot.Check(t, ot.Must(add.Start(zeros, host, 1)).Wait(t.Context()))
			default:
				ot.Check(t, add.Enqueue(zeros, sum, i%2))
			}
		}
		ot.Check(t, dev.Finish())
		return cl.Live(), residentBytes(t)
	}
	handles, bytes := launch(100_000)
	handlesAfter, bytesAfter := launch(1_000_000)
	t.Logf("handles: %d, then %d; bytes: %d, then %d", handles, handlesAfter, bytes, bytesAfter)
	const lanes = 16 // each may gain a queue and an event
	if handlesAfter > handles+2*lanes || bytesAfter > bytes+16<<20 {
		t.Error("that is a leak")
	}
	ot.Equal(t, read(t, sum), constant(64, int32(11*48_000)))
}

// PoCL before version 6 aborts if launches of one kernel that differ in size or
// offset run at once; see rt's gates.
func TestGoroutinesWithDifferentSizes(t *testing.T) {
	ot.NotOnOclgrind(t, "too slow")
	const source = `__kernel void k(__global int *x) { for (int i = 0; i < 200; i++) atomic_inc(&x[get_global_id(0)]); }`
	devices := []*ocl.Device{ot.Device(t), ot.Device(t, device.PoolLimit(34567))}
	for _, attribute := range []string{"", "__attribute__((reqd_work_group_size(1, 1, 1)))"} {
		var wg sync.WaitGroup
		for g := range 8 {
			wg.Go(func() {
				for n := g + 2; n < 700; n += 7 {
					x, skip := make([]int32, n), n%2
					err := ocl.Run(attribute+source, x, ocl.GlobalSize(n-skip), ocl.GlobalOffset(skip), ocl.On(devices[g%2]))
					if err != nil || x[n-1] != 200 || x[0] != int32(200-200*skip) {
						t.Errorf("got %v, %v", x, err)
					}
				}
			})
		}
		wg.Wait()
	}
}
