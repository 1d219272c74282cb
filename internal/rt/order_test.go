package rt_test

import (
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
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

func TestMain(m *testing.M) { ot.Main(m) }

func TestEnqueueDoesNotWaitForARead(t *testing.T) {
	dev := ot.Device(t)
	add, x, got := sample.Kernel(t, sample.AddSource, "add"), ot.Must(buffers.From(dev, []int32{1})), []int32{0}
	ot.Check(t, add.Enqueue(x, x, 0))
	stalled, release := cltest.Stall(t)
	done := make(chan error)
	go func() { done <- x.Read(got) }()
	<-stalled
	ot.Check(t, add.Enqueue(x, x, 0))
	release()
	ot.Check(t, <-done)
	ot.Equal(t, append(got, sample.Read(t, x)...), []int32{2, 4})
}

func TestIndependentWorkTakesSeparateQueues(t *testing.T) {
	ot.WithoutChecks(t)
	dev := ot.Device(t, device.PoolLimit(23456))
	add, table := sample.Kernel(t, sample.AddSource, "add", ocl.On(dev)), ot.Must(buffers.New[int32](dev, 64))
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
	add, ones := sample.Kernel(t, sample.AddSource, "add"), sample.Constant(n, int32(1))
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
					least, most = counted.Add(1), int32(launches)
					if v < 90 && err == nil {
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
	ot.Equal(t, sample.Read(t, counter), sample.Constant(n, counted.Load()))
}

func TestManyGoroutines(t *testing.T) { stress(t, ot.Scale(t, 100_000, 640)) }

func TestManyGoroutinesOnTheFake(t *testing.T) {
	if ot.Isolate(t, "OCL_CACHE=off", "OCL_DEVICE=") {
		cltest.UseFake()
		stress(t, ot.Scale(t, 100_000, 10_000))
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
	ot.NotInShort(t, "too slow")
	ot.NotOnOclgrind(t, "too slow")
	if runtime.GOOS != "linux" || ot.RaceDetector {
		t.Skip("it reads the process's size from /proc, which the race detector inflates")
	}
	if !ot.Isolate(t) {
		return
	}
	dev := ot.Device(t)
	add, zeros, sum := sample.Kernel(t, sample.AddSource, "add"), ot.Must(buffers.New[int32](dev, 64)), ot.Must(buffers.New[int32](dev, 64))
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
	ot.Equal(t, sample.Read(t, sum), sample.Constant(64, int32(11*48_000)))
}

// PoCL before version 6 aborts if launches of one kernel that differ in size or
// offset run at once; see rt's gates.
func TestGoroutinesWithDifferentSizes(t *testing.T) {
	ot.NotInShort(t, "it compiles for many shapes")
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
