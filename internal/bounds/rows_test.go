package bounds

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// A cutItem is one work-item of a part.
type cutItem struct{ id, local, group, start, len int32 }

// A cutExpr is an expression in OpenCL C, with its value by Go's arithmetic.
type cutExpr struct {
	text  string
	value func(cutItem) int32
}

func cutConstant(n int) cutExpr {
	return cutExpr{fmt.Sprint(n), func(cutItem) int32 { return int32(n) }}
}

var cutLeaves = []cutExpr{
	{"i", func(w cutItem) int32 { return w.id }},
	{"i", func(w cutItem) int32 { return w.id }},
	{"(int)get_local_id(0)", func(w cutItem) int32 { return w.local }},
	{"(int)get_group_id(0)", func(w cutItem) int32 { return w.group }},
	{"start", func(w cutItem) int32 { return w.start }},
	{"len", func(w cutItem) int32 { return w.len }},
}

func cutApply(format string, a, b cutExpr, f func(a, b int32) int32) cutExpr {
	return cutExpr{fmt.Sprintf(format, a.text, b.text), func(w cutItem) int32 { return f(a.value(w), b.value(w)) }}
}

func cutLess(a, b cutExpr) cutExpr {
	return cutApply("(%s < %s)", a, b, func(a, b int32) int32 { return min(max(b-a, 0), 1) })
}

func cutSum(a, b cutExpr) cutExpr {
	return cutApply("(%s + %s)", a, b, func(a, b int32) int32 { return a + b })
}

func cutProduct(a, b cutExpr) cutExpr {
	return cutApply("(%s * %s)", a, b, func(a, b int32) int32 { return a * b })
}

func randomCutExpr(r *rand.Rand, depth int) cutExpr {
	if depth == 0 || r.IntN(5) == 0 {
		if r.IntN(3) == 0 {
			return cutConstant(r.IntN(5))
		}
		return cutLeaves[r.IntN(len(cutLeaves))]
	}
	a, b, k := randomCutExpr(r, depth-1), randomCutExpr(r, depth-1), cutConstant(1+r.IntN(4))
	switch r.IntN(9) {
	case 0:
		return cutSum(a, b)
	case 1:
		return cutApply("(%s - %s)", a, b, func(a, b int32) int32 { return a - b })
	case 2:
		return cutProduct(a, b)
	case 3:
		return cutApply("(%s / %s)", a, k, func(a, b int32) int32 { return a / b })
	case 4:
		return cutApply("(%s & %s)", a, k, func(a, b int32) int32 { return a & b })
	case 5:
		return cutApply("min(%s, %s)", a, b, func(a, b int32) int32 { return min(a, b) })
	case 6:
		return cutLess(a, b)
	}
	return cutApply("(%s %% %s)", a, k, func(a, b int32) int32 { return a % b })
}

func cutKernel(t *testing.T, source string) *Kernel {
	flat, err := cpp.Run([]cpp.Source{{Name: "<source>", Text: source}}, cpp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	unit, failure := clc.Read(flat, nil)
	if failure != nil {
		t.Fatal(failure)
	}
	set := unit.Kernels()
	return NewKernel(set.Kernel("k"), set.Record("k"))
}

// A cutTrial is a kernel that stores to one index under one guard, and a cut of its launch.
type cutTrial struct {
	guard, index               cutExpr
	local, band, bands, values int32 // values is the array's elements for each work-item
	halos                      int32 // in elements
}

// observe runs every work-item of every part, and returns what holds of them all.
func (c *cutTrial) observe() (guardSteady bool, index ShareProof) {
	guardSteady, index = true, ShareProof{Inside: true, Steady: true}
	item := func(id, start, length int32) cutItem { return cutItem{id, id % c.local, id / c.local, start, length} }
	size := c.band * c.bands
	for start := int32(0); start < size; start += c.band {
		for length := c.band; start+length <= size; length += c.band {
			for id := range length {
				part, whole := item(id, start, length), item(start+id, 0, size)
				guardSteady = guardSteady && c.guard.value(part) == c.guard.value(whole)
				if c.guard.value(part) == 0 {
					continue
				}
				index.Inside = index.Inside && c.isInside(part)
				index.Steady = index.Steady && (c.guard.value(whole) == 0 || c.index.value(part)+start*c.values == c.index.value(whole))
			}
		}
	}
	return guardSteady, index
}

func (c *cutTrial) isInside(w cutItem) bool {
	at := c.index.value(w) - w.id/c.band*c.band*c.values
	return at >= 0 && at < c.band*c.values+c.halos
}

func TestCutProofsAgainstEveryPart(t *testing.T) {
	r := rand.New(rand.NewPCG(12, 5))
	trials := 6000
	if testing.Short() {
		trials = 1000
	}
	var inside, provedInside, steady, provedSteady, strays int
	for range trials {
		c := cutTrial{guard: cutConstant(1), local: 1 + r.Int32N(4), bands: 1 + r.Int32N(5), values: 1 + r.Int32N(4), halos: 2 * r.Int32N(4)}
		c.band = c.local * (1 + r.Int32N(3))
		c.index = cutSum(cutProduct(cutLeaves[0], cutConstant(int(c.values))), randomCutExpr(r, 3))
		if r.IntN(2) == 0 {
			c.guard = cutLess(randomCutExpr(r, 2), randomCutExpr(r, 2))
		}
		source := fmt.Sprintf("kernel void k(global char *a, int start, int len) { int i = get_global_id(0); if (%s) a[%s] = 1; }", c.guard.text, c.index.text)
		size := c.band * c.bands
		cut := &Cut{
			Whole: Launch{Dims: 1, Global: [3]int{int(size), 1, 1}, Local: [3]int{int(c.local), 1, 1}}, Band: int(c.band),
			Shares: []Share{{Kind: OwnRows, Row: int64(c.values), Band: int64(c.band * c.values), Halos: int64(c.halos)}, {Kind: PartStart}, {Kind: PartLen}},
		}
		args := []Arg{{Size: int64(size*c.values + c.halos)}, {Bytes: make([]byte, 4)}, {Bytes: binary.LittleEndian.AppendUint32(nil, uint32(size))}}
		k := cutKernel(t, source)
		proof := k.ProveCut(args, cut)
		guardSteady, index := c.observe()
		claimsSteady := proof.Steady && proof.Args[0].Steady
		if proof.Args[0].Inside && !index.Inside || proof.Steady && !guardSteady || claimsSteady && !index.Steady {
			t.Fatalf("%s\nwith %+v: proved %+v, but observed %v and %+v", source, cut, proof, guardSteady, index)
		}
		if o := k.Stray(args, cut.Whole, cut, 0); o.Array != nil {
			strays++
			id := int32(o.WorkItem[0])
			if w := (cutItem{id, id % c.local, id / c.local, 0, size}); c.guard.value(w) == 0 || c.isInside(w) {
				t.Fatalf("%s\nwith %+v: %+v is no witness", source, cut, o)
			}
		}
		count := func(n *int, yes bool) {
			if yes {
				*n++
			}
		}
		count(&inside, index.Inside)
		count(&provedInside, proof.Args[0].Inside)
		count(&steady, guardSteady && index.Steady)
		count(&provedSteady, claimsSteady)
	}
	t.Logf("proved %d of %d inside and %d of %d steady; %d witnesses", provedInside, inside, provedSteady, steady, strays)
	if provedInside < inside*3/4 || provedSteady < steady/2 || strays < (trials-inside)/2 {
		t.Error("too little was decided")
	}
}
