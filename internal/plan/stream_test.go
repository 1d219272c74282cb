package plan

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/bounds"
)

// likeNVIDIA has the traits that need that driver's extensions.
func likeNVIDIA() Device {
	dev, traits := nvidia, *nvidia.Traits
	traits.MapsHostMemory, dev.Traits = true, &traits
	return dev
}

func TestWhichArraysAreMapped(t *testing.T) {
	const n = 128 * 128
	for body, want := range map[string][2]Way{
		"y[i] = x[i];":                                       {Mapped, Mapped},
		"y[i] += x[16383 - i];":                              {Mapped, Mapped},
		"y[i] = x[i % 128 * 128 + i / 128];":                 {Copied, Mapped},
		"y[i] = x[i] + x[i / 2] + x[i / 3] + x[i / 4];":      {Copied, Mapped},
		"y[i] = x[(int)y[i]];":                               {Copied, Mapped},
		"for (int j = 0; j < 99; j++) y[i] += j; x[i] = 1;":  {Mapped, Copied},
		"atomic_xchg(&y[i], x[i]);":                          {Mapped, Copied},
		"if (i == 0) atomic_xchg(y, 1); x[i] = x[i] * x[i];": {Mapped, Copied},
	} {
		p := mustPlan(t, kernelOn(t, likeNVIDIA(), over(body)), floats(n), floats(n), global(n))
		if got := [2]Way{p.Args[0].Route.Way, p.Args[1].Route.Way}; got != want {
			t.Errorf("%s: got\n%v", body, p)
		}
	}
}

func TestAStartedLaunchIsNotMapped(t *testing.T) {
	p := kernelOn(t, likeNVIDIA(), mulSource).NewPlan()
	if err := p.Make([]any{floats(8), floats(8), floats(8)}, Started); err != nil || strings.Contains(p.String(), "pinned") {
		t.Errorf("%v\n%v", err, p)
	}
}

func TestWhichArraysAreStreamed(t *testing.T) {
	const n = 2 << 20
	x, y := floats(n), floats(n)
	for body, want := range map[string]struct{ x, y, serial bool }{
		"y[i] = x[i];":                            {true, true, false},
		"if (i > 0) y[i] = x[i - 1] + x[i];":      {true, true, false},
		"if (i > 0) y[i] = y[i - 1] + x[i];":      {true, false, true},
		"y[i] = x[(int)y[i]];":                    {false, true, false},
		"y[i] = x[i * 7919 % 2097152];":           {false, true, false},
		"atomic_xchg(y, x[i]);":                   {true, false, true},
		"y[i] = x[i] + get_global_size(0);":       {},
		"y[i] = x[i] + get_global_offset(0);":     {},
		"y[i] = x[i] * (float)get_group_id(0);":   {},
		"y[i] = x[i] * (float)get_num_groups(0);": {},
		`y[i] = x[i]; if (i == 0) printf("x");`:   {},
	} {
		p := mustPlan(t, kernelOn(t, nvidia, over(body)), x, y, global(n), local(64))
		if p.Args[0].Route.Streamed != want.x || p.Args[1].Route.Streamed != want.y || p.Stream.Serial != want.serial {
			t.Errorf("%s: got\n%v", body, p)
		}
	}
}

func TestChunksCoverTheLaunch(t *testing.T) {
	const n = 1<<20 + 77
	p := mustPlan(t, kernelOn(t, nvidia, mulSource), floats(n), floats(n), floats(n))
	next := 0
	for chunk := range p.Stream.Chunks {
		first := next
		for _, r := range p.AppendRanges(nil, chunk) {
			if r.Offset[0] != next || r.Global[0]%r.Local[0] != 0 {
				t.Fatalf("chunk %d has %+v", chunk, r)
			}
			next += r.Global[0]
		}
		if got, want := p.Window(chunk, &p.Args[2]), (bounds.Span{Low: 4 * int64(first), High: 4 * int64(next)}); got != want {
			t.Errorf("chunk %d has the window %v, want %v", chunk, got, want)
		}
	}
	if next != n || !strings.Contains(p.String(), "streamed from the device only") {
		t.Errorf("the chunks end at %d:\n%v", next, p)
	}
	if err := p.Make([]any{floats(n), floats(n), floats(n)}, Started); err != nil || p.Stream.Chunks > 0 {
		t.Errorf("a started launch: %v\n%v", err, p)
	}
}

type fakeWindowed struct{ err error }

func (f fakeWindowed) Build(bool) error { return f.err }

func TestArraysBeyondTheLargestBuffer(t *testing.T) {
	dev, info := unknownGPU, *unknownGPU.Info
	info.MaxBuffer, dev.Info = 1<<20, &info
	args := slices.Repeat([]any{floats(4 << 20)}, 3)
	k := kernelOn(t, dev, mulSource)
	k.Windowed = fakeWindowed{}
	if p := mustPlan(t, k, args...); !p.Stream.Windowed || p.Args[0].Route.Widest > 1<<20 {
		t.Errorf("got\n%v", p)
	}
	k.Windowed = fakeWindowed{errors.New("no copy")}
	if err := k.NewPlan().Make(args, BuiltKernel); err == nil || !strings.Contains(err.Error(), "can't run in chunks: no copy") {
		t.Errorf("got %v", err)
	}
}

func TestWindowsAreRefusedWhereTheKernelCouldTell(t *testing.T) {
	dev, info := unknownGPU, *unknownGPU.Info
	info.MaxBuffer, dev.Info = 1<<20, &info
	x, y := floats(1<<20), floats(1<<20)
	for value, want := range map[string]string{
		"get_group_id(0)":             "in a dimension with an offset",
		"get_group_id(1)":             "",
		"get_global_offset(x[j] > 0)": "the global size or offset",
	} {
		k := kernelOn(t, dev, over("size_t j = get_global_id(1) * 1024 + i; y[j] = x[j] + "+value+";"))
		k.Windowed = fakeWindowed{}
		err := k.NewPlan().Make([]any{x, y, global(1008, 1024), local(8, 1), offset(16, 0)}, BuiltKernel)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", value, err)
		}
	}
}

func TestWindowsOfLongRows(t *testing.T) {
	const rows, columns = 300, 1 << 15
	dev, info := nvidia, *nvidia.Info
	info.MaxBuffer, dev.Info = 4*rows*columns/3, &info
	k := kernelOn(t, dev, over("for (int j = 0; j < 32768; j++) y[i] += x[i * 32768 + j];"))
	k.Windowed = fakeWindowed{}
	x, y := floats(rows*columns), floats(rows)
	if p := mustPlan(t, k, x, y, global(rows), local(75)); p.Stream.Step != 75 || p.Args[0].Route.Staged {
		t.Errorf("a group's rows don't fit the staging memory, but got\n%v", p)
	}
	p, next := mustPlan(t, k, x, y, global(rows)), 0
	for chunk := range p.Stream.Chunks {
		for _, r := range p.AppendRanges(nil, chunk) {
			if r.Offset[0] != next || r.Global[0]%r.Local[0] != 0 {
				t.Fatalf("chunk %d has %+v", chunk, r)
			}
			next += r.Global[0]
		}
	}
	if next != rows {
		t.Errorf("the chunks end at %d:\n%v", next, p)
	}
}
