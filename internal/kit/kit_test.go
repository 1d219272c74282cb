package kit_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oclrun/oclrun/internal/kit"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

func TestMain(m *testing.M) { ot.Main(m) }

func inner(dev *ocl.Device) *rt.Device { return (*rt.Handle)(dev).Device() }

type state struct {
	dev    *rt.Handle
	closed atomic.Bool
}

func open(dev *rt.Handle) *state { return &state{dev: dev} }

func (s *state) Close() {
	s.closed.Store(true)
	s.dev.Close()
}

func TestStateLingersAndHoldsItsDevice(t *testing.T) {
	dev := ot.Device(t, device.PoolLimit(1001))
	d := inner(dev)
	synctest.Test(t, func(t *testing.T) {
		first := ot.Must(kit.Enter(d, open))
		ot.Check(t, dev.Close())
		for range 3 {
			kit.Leave[*state](d)
			time.Sleep(kit.Linger / 2)
			if again := ot.Must(kit.Enter(d, open)); again != first {
				t.Fatal("a call soon after another got a new state")
			}
			time.Sleep(2 * kit.Linger)
			if first.closed.Load() {
				t.Fatal("the state was closed during a call")
			}
		}
		kit.Leave[*state](d)
		time.Sleep(2 * kit.Linger)
		if !first.closed.Load() {
			t.Error("the idle state is still open")
		}
		_, err := kit.Enter(d, open)
		ot.Refused(t, err, "after Close")
	})
}

func TestGoroutinesShareAStateOfEachTypeAndDevice(t *testing.T) {
	type other struct{ *state }
	devices := []*rt.Device{inner(ot.Device(t, device.PoolLimit(1002))), inner(ot.Device(t, device.PoolLimit(1003)))}
	var opened atomic.Int32
	counted := func(dev *rt.Handle) *state {
		opened.Add(1)
		return open(dev)
	}
	var wg sync.WaitGroup
	for g := range 16 {
		wg.Go(func() {
			d := devices[g%2]
			a, b := ot.Must(kit.Enter(d, counted)), ot.Must(kit.Enter(d, func(dev *rt.Handle) other { return other{counted(dev)} }))
			t.Cleanup(func() {
				kit.Leave[*state](d)
				kit.Leave[other](d)
			})
			if a == b.state || a.dev.Device() != d || b.dev.Device() != d {
				t.Error("a state is another type's, or another device's")
			}
		})
	}
	wg.Wait()
	if n := opened.Load(); n != 4 {
		t.Errorf("two types on two devices made %d states", n)
	}
}

type program struct{ closed bool }

func (p *program) Close() error {
	p.closed = true
	return nil
}

func TestProgramsKeepOnlyWhatBuilt(t *testing.T) {
	var programs kit.Programs[string, *program]
	failing := func(string) (*program, error) { return nil, errors.New("no such luck") }
	_, err := programs.Get("a", failing)
	ot.Refused(t, err, "no such luck")
	p := ot.Must(programs.Get("a", func(string) (*program, error) { return new(program), nil }))
	if again := ot.Must(programs.Get("a", failing)); again != p {
		t.Error("the program was not kept")
	}
	programs.Close()
	if !p.closed {
		t.Error("the program is still open")
	}
}

func TestScratchGrowsUnderQueuedWork(t *testing.T) {
	dev := ot.Device(t, device.PoolLimit(1<<20))
	add := sample.Kernel(t, sample.AddSource, "add", ocl.On(dev))
	ones, sum := ot.Must(buffers.From(dev, sample.Constant(64, int32(1)))), ot.Must(buffers.New[int32](dev, 64))
	var scratch kit.Scratch[int32]
	for _, n := range []int{64, 10, 5000, 64} {
		ot.Check(t, scratch.Reserve(inner(dev), n))
		if got := scratch.Buffer().Len(); got < n {
			t.Fatalf("%d elements for %d", got, n)
		}
		ot.Check(t, add.Enqueue(ones, ocl.Out(scratch.Buffer()), 1, ocl.GlobalSize(64)))
		ot.Check(t, add.Enqueue(scratch.Buffer(), sum, 0, ocl.GlobalSize(64)))
	}
	ot.Equal(t, sample.Read(t, sum), sample.Constant(64, int32(8)))

	block := scratch.Buffer().Mem.Handle
	scratch.Close()
	loan := ot.Must(kit.Borrow[int32](inner(dev), 5000))
	defer loan.GiveBack()
	if loan.Mem.Handle != block {
		t.Error("the scratch memory didn't go back to the pool")
	}
}

func TestLoanOfElementsThatDontDivideABlock(t *testing.T) {
	loan := ot.Must(kit.Borrow[[3]int32](inner(ot.Device(t)), 5))
	defer loan.GiveBack()
	if loan.Len() < 5 || loan.Mem.Size != 12*loan.Len() {
		t.Errorf("%d elements in %d bytes", loan.Len(), loan.Mem.Size)
	}
}

func TestBorrowFreesGarbageBeforeItFails(t *testing.T) {
	dev := ot.Device(t, device.MemoryLimit(1<<20))
	ot.Must(buffers.New[byte](dev, 200<<10)) // never closed
	loan := ot.Must(kit.Borrow[byte](inner(dev), 900<<10))
	defer loan.GiveBack()
	_, err := kit.Borrow[byte](inner(dev), 200<<10)
	ot.Refused(t, err, "needs 204800 bytes", "921600 are held")
}
