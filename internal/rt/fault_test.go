package rt_test

import (
	"bytes"
	"errors"
	"image"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	"github.com/oclrun/oclrun/internal/config"
	"github.com/oclrun/oclrun/internal/driver"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

// An attempt runs operations until one fails, and closes what they made.
type attempt struct {
	t       *testing.T
	dev     *ocl.Device
	closers []io.Closer
}

type abandoned struct{ error }

func (a *attempt) do(err error) {
	if err != nil {
		panic(abandoned{err})
	}
}

// keep is used as keep(f())(a).
func keep[T io.Closer](v T, err error) func(*attempt) T {
	return func(a *attempt) T {
		a.do(err)
		a.closers = append(a.closers, v)
		return v
	}
}

func (a *attempt) run(scenario func(*attempt)) (err error) {
	defer func() {
		for _, c := range a.closers {
			c.Close()
		}
		if r := recover(); r != nil {
			failure, ok := r.(abandoned)
			if !ok {
				panic(r)
			}
			err = failure.error
		}
	}()
	a.closers = nil
	scenario(a)
	return nil
}

func (a *attempt) add(p *ocl.Program, n int) {
	x, y := slices.Repeat([]int32{1}, n), slices.Repeat([]int{2}, n)
	a.do(p.Run("add", x, ocl.Convert(y), 3))
	a.do(p.Run("add", ocl.Convert(y), ocl.Out(x), 1))
	ot.Equal(a.t, x, slices.Repeat([]int32{7}, n))
}

func TestEveryDriverCallMayFail(t *testing.T) {
	ot.NotOnOclgrind(t, "too slow")
	if !ot.Isolate(t) {
		return
	}
	// Each attempt opens a device, but NVIDIA takes half a second for a context.
	raw := cltest.Oracle(t)
	staged, slowContexts := ot.Traits(t, ot.Staged), ot.Traits(t).SlowContexts
	found, baseline := ot.Must(rt.Describe(raw.Device)), cl.Live()
	open := func(o rt.Options) (*ocl.Device, error) {
		d, err := rt.Process.Adopt(found.ID, raw.Context, 0, o)
		if err != nil {
			return nil, err
		}
		return (*ocl.Device)(rt.NewHandle(d)), nil
	}
	// Sizes and an array that are both a sixteenth of the usual take the same calls.
	smallStaging := driver.UsualSizes
	smallStaging.Staging /= 16
	smallStaging.StagePlainFrom /= 16
	cache := os.Getenv("OCL_CACHE")
	build := func(a *attempt) *ocl.Program { return keep(ocl.Build(sample.AddSource, ocl.On(a.dev)))(a) }
	host := func(a *attempt) { a.add(build(a), 65) }
	resident := func(a *attempt) {
		add, err := build(a).Kernel("add")
		a.do(err)
		x, y := keep(buffers.From(a.dev, sample.Constant(1024, int32(1))))(a), keep(buffers.New[int32](a.dev, 512))(a)
		half, got := keep(x.View(512, 1024))(a), make([]int32, 512)
		a.do(add.Enqueue(half, y, 1))
		e, err := add.Start(y, got, 1)
		a.do(err)
		a.do(errors.Join(add.Enqueue(y, ocl.Out(half), 5), e.Wait(a.t.Context()), a.dev.Finish()))
		ot.Equal(a.t, got, sample.Constant(512, int32(3)))
		a.do(errors.Join(y.CopyFrom(half), x.Fill(0), y.Read(got)))
		ot.Equal(a.t, got, sample.Constant(512, int32(7)))
	}
	for name, test := range map[string]struct {
		options  rt.Options
		scenario func(*attempt)
	}{
		"open": {scenario: func(a *attempt) {
			if !slowContexts {
				keep(ocl.Open(raw.Name, device.PoolLimit(1)))(a)
			}
		}},
		"host": {scenario: host},
		"from source": {scenario: func(a *attempt) {
			a.t.Setenv("OCL_CACHE", "off")
			defer a.t.Setenv("OCL_CACHE", cache)
			a.add(keep(ocl.Build(sample.AddSource, ocl.Link(keep(ocl.Compile("int one(void) { return 1; }", ocl.On(a.dev)))(a))))(a), 64)
		}},
		"staged":           {rt.Options{Traits: staged, Sizes: &smallStaging}, func(a *attempt) { a.add(build(a), smallStaging.StagePlainFrom/4); host(a) }},
		"mapped":           {rt.Options{Traits: ot.Traits(t, ot.Mapped), Sizes: &ot.TinyChunks}, func(a *attempt) { a.add(build(a), 192) }},
		"resident":         {scenario: resident},
		"checked host":     {rt.Options{Check: config.Check{On: true, All: true}}, host},
		"checked resident": {rt.Options{Check: config.Check{On: true, All: true}}, resident},
		"images": {scenario: func(a *attempt) {
			src, dst := image.NewGray(image.Rect(0, 0, 2, 1)), image.NewGray(image.Rect(0, 0, 2, 1))
			src.Pix[0] = 9
			a.do(sample.Mirror("f", keep(buffers.ImageFrom(a.dev, src))(a), dst, ocl.GlobalSize(2, 1), ocl.On(a.dev)))
			ot.Equal(a.t, dst.Pix, []byte{0, 9})
		}},
		"bundles": {scenario: func(a *attempt) {
			var bundle bytes.Buffer
			lib := keep(ocl.Compile("int zero(void) { return 0; }", ocl.On(a.dev)))(a)
			a.do(keep(ocl.Build("#ifdef cl_khr_fp64\n#endif\n"+sample.AddSource, ocl.Link(lib)))(a).Export(&bundle))
			a.add(keep(ocl.Load(&bundle, ocl.On(a.dev)))(a), 64)
		}},
	} {
		statuses := []cl.Status{cl.OutOfResources, -9999}
		if testing.Short() {
			if name != "host" {
				continue
			}
			statuses = statuses[:1]
		}
		if ot.RaceDetector { // it slows this test fivefold, and the status changes no goroutine's course
			if name != "host" && name != "resident" { // the others mostly wait for the compiler, or copy
				continue
			}
			statuses = statuses[:1]
		}
		for _, status := range statuses {
			var calls []string
			for n := 0; n <= 1 || calls[n-1] != ""; n++ { // the first attempt fills the disk cache
				stop := cltest.FailCall(n, status)
				a := &attempt{t: t}
				var err error
				if a.dev, err = open(test.options); err == nil {
					err = a.run(test.scenario)
				}
				calls = append(calls, stop())
				if err != nil && (calls[n] == "" || !errors.Is(err, status)) {
					t.Fatalf("%s, with call %d (%s) failing: %v", name, n, calls[n], err)
				}
				if a.dev != nil {
					_ = a.dev.Finish() // it may report the failure again
					if err := a.run(test.scenario); err != nil {
						t.Fatalf("%s, after call %d (%s) failed: %v", name, n, calls[n], err)
					}
					a.dev.Close()
				}
				if live := cl.Live(); live != baseline {
					t.Fatalf("%s: %d handles leak when call %d (%s) fails", name, live-baseline, n, calls[n])
				}
			}
			t.Logf("%s: %d calls of %d functions", name, len(calls)-2, len(slices.Compact(slices.Sorted(slices.Values(calls))))-1)
		}
	}
}
