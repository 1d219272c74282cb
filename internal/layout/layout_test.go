package layout

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/x448/float16"

	"github.com/oclrun/oclrun/internal/clc/sig"
)

func TestOverlapsAgreesWithMarkingBytes(t *testing.T) {
	r, memory := rand.New(rand.NewPCG(1, 1)), make([]byte, 4096)
	random := func() (View, map[int]bool) {
		size, start, rows, cols := 1<<r.IntN(3), r.IntN(40), r.IntN(5), r.IntN(5)
		rowStep, colStep := (cols+r.IntN(4))*size, size
		if r.IntN(2) == 0 {
			rows, cols, rowStep, colStep = cols, rows, colStep, rowStep
		}
		covered := map[int]bool{}
		for i := range rows * cols * size {
			covered[start+i/size/cols*rowStep+i/size%cols*colStep+i%size] = true
		}
		return Strided(unsafe.Pointer(&memory[start]), rows, cols, rowStep, colStep, size), covered
	}
	for range 20000 {
		v, inV := random()
		w, inW := random()
		want := false
		for b := range inV {
			want = want || inW[b]
		}
		if v.Overlaps(&w) != want {
			t.Fatalf("%+v and %+v: want %v", v, w, want)
		}
	}
}

func TestIntegersAgreeWithBig(t *testing.T) {
	var all []Num
	for size := 1; size <= 8; size *= 2 {
		all = append(all, Num{sig.Int, size}, Num{sig.Uint, size})
	}
	exact := func(n Num, b uint64) *big.Int {
		v := new(big.Int).SetUint64(b & (math.MaxUint64 >> (64 - 8*n.Size)))
		if n.Kind == sig.Int && v.Bit(8*n.Size-1) == 1 {
			v.Sub(v, new(big.Int).Lsh(big.NewInt(1), uint(8*n.Size)))
		}
		return v
	}
	for _, from := range all {
		for _, to := range all {
			for i := range 64 * 6 {
				src, dst := uint64(1)<<(i/6)+uint64(i%3)-1, uint64(0)
				if i%6 >= 3 {
					src = -src
				}
				want := exact(from, src)
				fits := exact(to, new(big.Int).And(want, new(big.Int).SetUint64(math.MaxUint64)).Uint64()).Cmp(want) == 0
				err := Scalar(unsafe.Pointer(&dst), to, unsafe.Pointer(&src), from, false)
				if (err == nil) != fits || fits && exact(to, dst).Cmp(want) != 0 || to.holds(from) && !fits {
					t.Fatalf("%v(%v) as %v: %#x, %v", from, want, to, dst, err)
				}
			}
		}
	}
}

func TestHalfIsRoundedOnce(t *testing.T) {
	half, double := Num{sig.Float, 2}, Num{sig.Float, 8}
	for x, want := range map[float64]float32{1 + 0x1p-11: 1, 1 + 0x1p-11 + 0x1p-40: 1 + 0x1p-10, -65519: -65504, 0x1p-24: 0x1p-24} {
		var got float16.Float16
		if err := Scalar(unsafe.Pointer(&got), half, unsafe.Pointer(&x), double, false); err != nil || got.Float32() != want {
			t.Errorf("%x became %x, %v", x, got.Float32(), err)
		}
	}
	for _, x := range []float64{65520, 1e300, 0x1p-25} {
		var got float16.Float16
		if Scalar(unsafe.Pointer(&got), half, unsafe.Pointer(&x), double, false) == nil {
			t.Errorf("%v became %v", x, got)
		}
	}
}
