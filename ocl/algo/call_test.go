package algo

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/kit"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl/buffers"
)

func TestWrongBuffersChangeNothing(t *testing.T) {
	r := usual(t)
	n := 4 * r.Info().BaseAlign
	data := ramp[float32](n)
	x, short, closed := upload(t, r, data), upload(t, r, []float32{1, 2}), upload(t, r, data)
	foreign := upload(t, tuned(t, "another", func(*tuning) {}), data)
	closed.Close()
	low, high := ot.Must(x.View(0, n/2)), ot.Must(x.View(n/4, 3*n/4))
	var none *buffers.Buffer[float32]
	second := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"algo: Sum: x: the buffer is nil":                             second(Sum(none)),
		"algo: Norm: x: the buffer is nil":                            second(Norm(none)),
		"algo: Mean: x: buffer: use after Close":                      second(Mean(closed)),
		"algo: Sort: x: buffer: use after Close":                      Sort(closed),
		"algo: Normal: dst: the buffer is nil":                        Normal(none, 1),
		"algo: Filter: src: the buffer is nil":                        second(Filter(x, none, "x > 0")),
		"algo: Histogram: counts: the buffer is nil":                  Histogram(nil, x),
		"algo: ReduceInto: dst: the buffer is nil":                    ReduceInto(none, "x", "a + b", 0, Vars{"x": x}),
		"algo: ReduceInto: dst is on another device":                  ReduceInto(ot.Must(foreign.View(0, 1)), "x", "a + b", 0, Vars{"x": x}),
		fmt.Sprint("algo: Dot: y has 2 elements, but x has ", n):      second(Dot(x, short)),
		fmt.Sprint("algo: Scan: dst has 2 elements, but src has ", n): Scan(short, x),
		"algo: SortByKey: values has 2 elements, but keys has":        SortByKey(x, short),
		"algo: SumInto: dst: it has 2 elements":                       SumInto(short, x),
		"algo: Scan: dst and src overlap in part":                     Scan(low, high),
		"algo: SortByKey: keys and values share memory":               SortByKey(x, x),
		"algo: Scan: dst is on another device":                        Scan(foreign, x),
		"algo: Map: y: kernel wants":                                  Map("x = y", Vars{"x": x, "y": foreign}),
	} {
		ot.Refused(t, err, want)
	}
	ot.Equal(t, download(t, x), data)
}

func TestWithoutDouble(t *testing.T) {
	ot.NotInShort(t, "builds")
	dev := ot.Forced(t, func(*driver.Traits) {})
	(*rt.Handle)(dev).Device().Info.Double = false
	r := rig{Device: dev}
	doubles := upload(t, r, []float64{2, -1, math.Inf(1)})
	for _, err := range []error{Scan(doubles, doubles), Normal(doubles, 1), Map("x = 0", Vars{"x": doubles})} {
		if !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("got %v", err)
		}
	}
	ot.Check(t, Sort(doubles)) // it only compares bits
	ot.Equal(t, download(t, doubles), []float64{-1, 2, math.Inf(1)})

	x := upload(t, r, []float32{1, 2, 6})
	near(t, "Variance", 3, ot.Must(Variance(x)), 7, 1e-5)
	for _, scale := range []float32{1e-30, 0x1p-53, 1, 0x1p39, 1e30} {
		checkFloatNorm(t, r, []float32{scale, 3 * scale})
	}
}

func TestCallsOnBuffersDoNotWait(t *testing.T) {
	ot.WithoutChecks(t)
	ot.NotOnOclgrind(t, "too slow")
	r := tuned(t, "fresh", func(*tuning) {}) // where other tests have launched, a checkpoint may be due
	x, y, one := upload(t, r, make([]float32, 50_000)), upload(t, r, make([]float32, 50_000)), upload(t, r, []float32{0})
	all := func() {
		ot.Check(t, errors.Join(Uniform(x, 1), Sort(x), Scan(y, x), SumInto(one, x), Map("y /= s", Vars{"y": y, "s": Scalar(one)}), MaxInto(one, y)))
	}
	all() // the first calls build
	ot.Check(t, r.Finish())

	var waits atomic.Int64
	cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
		if fn == cl.FnWaitForEvents || fn == cl.FnFinish || fn == cl.FnEnqueueReadBuffer {
			// Other goroutines may wait, to give idle scratch memory back. After slow builds it is then
			// allocated anew, which Commit waits for on a queue that has no launches.
			if stack := string(debug.Stack()); strings.Contains(stack, t.Name()+"(") && !strings.Contains(stack, ".Commit(") {
				waits.Add(1)
			}
		}
		return cl.Call(fn, args)
	})
	all()
	ot.Equal(t, []int64{waits.Load()}, []int64{0})
	near(t, "the last share", x.Len(), float64(download(t, one)[0]), 1, 1e-6)
	if waits.Load() == 0 {
		t.Error("not even Read was seen to wait")
	}
}

// Each call takes several launches. Between those of two, a buffer would lose elements, or be seen half sorted.
func TestGoroutinesShareABuffer(t *testing.T) {
	r, n := usual(t), ot.Scale(t, 70_000, 600)
	descending := ot.Make(n, func(i int) float32 { return float32(n - i) })
	ascending := slices.Sorted(slices.Values(descending))
	shared := upload(t, r, descending)
	var wg sync.WaitGroup
	for range 4 {
		own, seen := upload(t, r, descending), make([]float32, n)
		wg.Go(func() {
			for range ot.Scale(t, 20, 3) {
				err := errors.Join(shared.Write(descending), Sort(shared), Sort(own), shared.Read(seen))
				if err != nil || !slices.Equal(seen, ascending) && !slices.Equal(seen, descending) {
					t.Errorf("the shared buffer is in neither order: %v", err)
				}
				if place, err := ArgMax(own); place != n-1 || err != nil {
					t.Errorf("ArgMax gives %d, %v", place, err)
				}
			}
		})
	}
	wg.Wait()
}

func TestScratchMemoryIsReusedAndGivenBack(t *testing.T) {
	ot.WithoutChecks(t)
	ot.NotInShort(t, "it waits for two seconds")
	ot.NotOnOclgrind(t, "too slow")
	dev := ot.With(t, rt.Options{PoolLimit: 0, Traits: ot.Traits(t)}) // so what is given back is freed
	const size = 4 << 20
	x := upload(t, rig{Device: dev}, make([]float32, size/4))
	ot.Must(Sum(x))
	ot.Check(t, Sort(x))
	held := dev.Stats().BytesHeld
	for range 10 {
		ot.Check(t, Sort(x))
	}
	if now := dev.Stats().BytesHeld; now != held || held < 2*size || held > 3*size {
		t.Errorf("%d bytes are held after one sort, and %d after more", held, now)
	}
	ot.Eventually(t, "the sort's memory to go while other calls go on", func() bool {
		ot.Must(Sum(x))
		return dev.Stats().BytesHeld <= held-size
	})
	time.Sleep(kit.Linger)
	ot.Eventually(t, "the rest to go", func() bool { return dev.Stats().BytesHeld == size })
}

func TestACallKeepsTheOldScratchMemoryThatItNeeds(t *testing.T) {
	r := tuned(t, "fresh", func(*tuning) {})
	x := upload(t, r, make([]float32, 600))
	ot.Check(t, on((*rt.Handle)(r.Device).Device(), func(c *call) error { // this keeps the engine, however long the sorts take
		ot.Check(t, Sort(x))
		w := c.idle[0]
		before := w.bulk[0].Buffer()
		w.bulkUsed = w.bulkUsed.Add(-kit.Linger)
		ot.Check(t, Sort(x))
		if before == nil || w.bulk[0].Buffer() != before {
			t.Error("the second sort didn't work in the first one's memory")
		}
		return nil
	}))
}

func TestAFailedCallLosesNoElement(t *testing.T) {
	ot.NotInShort(t, "many calls")
	ot.NotOnOclgrind(t, "too slow")
	if !ot.Isolate(t) {
		return
	}
	r := usual(t)
	data := tame[float32](seeded(1), 40_000)
	sorted, x := slices.Sorted(slices.Values(data)), upload(t, r, data)
	scenario := func() error {
		if err := Sort(x); err != nil {
			return err
		}
		least, err := Min(x)
		if err == nil && least != sorted[0] {
			t.Errorf("Min is %v, want %v", least, sorted[0])
		}
		return err
	}
	ot.Check(t, scenario())
	for n, failed := 1, "any"; failed != ""; n++ {
		ot.Check(t, x.Write(data))
		stop := cltest.FailCall(n, cl.OutOfResources)
		err := scenario()
		if failed = stop(); err != nil && !errors.Is(err, cl.OutOfResources) {
			t.Fatalf("with call %d (%s) failing: %v", n, failed, err)
		}
		_ = r.Finish() // it may report the failure again
		ot.Check(t, scenario())
		ot.Equal(t, download(t, x), sorted)
	}
}

func TestMoreElementsThanAnIntCounts(t *testing.T) {
	ot.NotInShort(t, "gigabytes")
	ot.NotOnOclgrind(t, "gigabytes")
	r, n := usual(t), 1<<31+1000
	thorough := r.Info().Type == "gpu" || *everything
	if thorough {
		n += 1 << 31
	}
	if r.Info().MaxBuffer < int64(n) {
		t.Skipf("the device's largest buffer has %d bytes", r.Info().MaxBuffer)
	}
	x := ot.Must(buffers.New[uint8](r.Device, n))
	defer x.Close()
	tail := func(count int) []uint8 {
		last := make([]uint8, count)
		ot.Check(t, x.ReadAt(last, n-count))
		return last
	}
	ot.Check(t, Map("x = i == n - 2 ? 7 : i == 5 ? 2 : 1", Vars{"x": x, "n": n}))
	ot.Equal(t, []int{int(ot.Must(Sum(x))), ot.Must(ArgMax(x))}, []int{(n + 7) % 256, n - 2})
	few := upload(t, r, make([]uint8, 2))
	ot.Equal(t, []int{ot.Must(Filter(few, x, "x > 1"))}, []int{2})
	ot.Equal(t, download(t, few), []uint8{2, 7})

	if thorough {
		counts := upload(t, r, make([]uint32, 8))
		ot.Refused(t, Histogram(counts, x), "doesn't fit in uint32")
		ot.Check(t, Histogram(counts, ot.Must(x.View(1<<20, n))))
		ot.Equal(t, download(t, counts), []uint32{1: uint32(n - 1<<20 - 1), 7: 1})
		ot.Equal(t, []int{ot.Must(Reduce("x", "a + b", 0, Vars{"x": x}))}, []int{n + 7})
		near(t, "Mean", n, ot.Must(Mean(x)), float64(n+7)/float64(n), 1e-15)
		ot.Check(t, Sort(x))
		ot.Equal(t, tail(3), []uint8{1, 2, 7})
		ot.Equal(t, []int{ot.Must(Filter(x, x, "i > 0"))}, []int{n - 1})
		ot.Check(t, Map("x = y == 7 && i == n - 1 ? 1 : y", Vars{"x": x, "y": x, "n": n}))
		ot.Equal(t, tail(4), []uint8{1, 2, 7, 1})
	}

	ot.Check(t, Scan(x, x))
	ot.Equal(t, tail(1), []uint8{uint8(n + 7)})
	if thorough {
		ot.Check(t, Uniform(x, 3))
		ot.Equal(t, tail(1), []uint8{uniformAt[uint8](3, n-1)})
	}
}

func TestViewsAtAnyOffset(t *testing.T) {
	ot.NotInShort(t, "builds")
	r, n := usual(t), ot.Scale(t, 40_000, 50)
	x := ot.Make(n+2, func(i int) int32 { return int32(i*7919%1000 - 500) })
	whole := upload(t, r, x)
	view, part := ot.Must(whole.View(1, n+1)), x[1:n+1]
	ot.Check(t, errors.Join(Sort(view), Map("x += 1", Vars{"x": view}), Scan(view, view)))
	slices.Sort(part)
	for i := range part {
		if part[i]++; i > 0 {
			part[i] += part[i-1]
		}
	}
	ot.Equal(t, download(t, whole), x)
	ot.Equal(t, []int32{ot.Must(Min(view))}, []int32{slices.Min(part)})

	aligned := upload(t, r, make([]int32, n))
	ot.Check(t, errors.Join(Uniform(view, 1), Uniform(aligned, 1)))
	ot.Equal(t, download(t, view), download(t, aligned))
}
