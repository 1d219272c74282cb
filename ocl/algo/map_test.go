package algo

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/x448/float16"
	"gonum.org/v1/gonum/mat"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/device"
)

func ramp[T Number](n int) []T { return ot.Make(n, func(i int) T { return T(i % 1000) }) }

func TestMapOnEveryRoute(t *testing.T) {
	for name, dev := range ot.Routes(t) {
		if name != "best" && name != "streamed and mapped" && testing.Short() {
			continue
		}
		for _, n := range []int{0, 4096} {
			x, y := ramp[float32](n), ramp[float32](n)
			ot.Check(t, Map("y = a*x + y", Vars{"a": 2.5, "x": x, "y": y}, ocl.On(dev)))
			ot.Equal(t, y, ot.Make(n, func(i int) float32 { return 3.5 * x[i] }))
			ot.Equal(t, x, ramp[float32](n))
		}
	}
}

func TestMapMovesOnlyWhatItMust(t *testing.T) {
	ot.WithoutChecks(t)
	dev, n := ot.Forced(t, ot.Copied), 4096
	x, y := ramp[float32](n), make([]float32, n)
	saxpy := func() { ot.Check(t, Map("y = 2*x", Vars{"x": x, "y": y}, ocl.On(dev))) }
	saxpy()
	before := dev.Stats()
	saxpy()
	after := dev.Stats()
	ot.Equal(t, []int64{after.BytesToDevice - before.BytesToDevice, after.BytesFromDevice - before.BytesFromDevice, after.Compiles - before.Compiles},
		[]int64{int64(4 * n), int64(4 * n), 0})
}

func TestMapAndReduceOnMoreThanTheDeviceHolds(t *testing.T) {
	ot.WithoutChecks(t)
	ot.NotInShort(t, "builds")
	ot.NotOnOclgrind(t, "too slow")
	dev, n := ot.Device(t, device.MemoryLimit(4<<20)), 3<<20
	x, y := ramp[int32](n), make([]int32, n)
	ot.Check(t, Map("y = x + i", Vars{"x": x, "y": y}, ocl.On(dev)))
	ot.Equal(t, y, ot.Make(n, func(i int) int32 { return x[i] + int32(i) }))
	sum := ot.Must(Reduce("y - x", "a + b", 0, Vars{"x": x, "y": y}, ocl.On(dev)))
	ot.Equal(t, []int{sum}, []int{n * (n - 1) / 2})
}

func TestMapOnBuffers(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		tile := max(r.group, 1) * spreadItems
		for _, n := range []int{0, 1, tile - 1, tile, tile + 1, 3*tile - 17, r.spreadFrom + 1} {
			n = max(n, 0)
			x, y, half := upload(t, r, ramp[int32](n)), inView(t, r, ramp[int32](n)), upload(t, r, []int32{3})
			ot.Check(t, Map("if (x % 5 == 0) return; y += k*x + i", Vars{"k": Scalar(half), "x": x, "y": y}))
			ot.Equal(t, download(t, y), ot.Make(n, func(i int) int32 {
				if v := int32(i % 1000); v%5 != 0 {
					return 4*v + int32(i)
				}
				return int32(i % 1000)
			}))
		}

		// Two names for one buffer are one array, as in C.
		x := upload(t, r, ramp[int32](r.spreadFrom+64))
		ot.Check(t, Map("y = 2*x; y += x", Vars{"x": x, "y": x}))
		ot.Equal(t, download(t, x), ot.Make(x.Len(), func(i int) int32 { return 4 * int32(i%1000) }))
	})
}

func TestMapTakesWhatRunTakes(t *testing.T) {
	on := ocl.On(usual(t).Device)
	whole := mat.NewDense(3, 4, ramp[float64](12))
	view, sym := whole.Slice(1, 3, 1, 3).(*mat.Dense), mat.NewSymDense(2, []float64{1, 2, 2, 3})
	scratch, out, flags := []float32{1, 2, 3, 4}, []int16{9, 9, 9, 9}, make([]bool, 4)
	halves, array := ot.Make(4, func(i int) float16.Float16 { return float16.Fromfloat32(float32(i)) }), &[4]uint8{1, 2, 3, 4}
	ot.Check(t, Map(`s *= 2; m += t * sym + s; if (i > 1) o = sizeof(m) + sizeof(gain); flag = on && i == 2; h = h * gain + k; p += 1`, Vars{
		"m": ocl.Convert(view), "t": ocl.Convert(mat.NewDense(2, 2, []float64{1, 2, 3, 4}).T()), "sym": sym, "s": ocl.In(scratch),
		"o": ocl.Out(out), "flag": flags, "on": true, "h": halves, "gain": 0.5, "k": float16.Fromfloat32(1), "p": array,
	}, on))
	ot.Equal(t, whole.RawMatrix().Data, []float64{0, 1, 2, 3, 4, 5 + 1 + 2, 6 + 6 + 4, 7, 8, 9 + 4 + 6, 10 + 12 + 8, 11})
	ot.Equal(t, scratch, []float32{1, 2, 3, 4})
	ot.Equal(t, out, []int16{0, 0, 16, 16})
	ot.Equal(t, flags, []bool{false, false, true, false})
	ot.Equal(t, ot.Make(4, func(i int) float64 { return toFloat(halves[i]) }), []float64{1, 1.5, 2, 2.5})
	ot.Equal(t, array[:], []uint8{2, 3, 4, 5})
}

func TestScalarsTakeTheArraysPrecision(t *testing.T) {
	on := ocl.On(usual(t).Device)
	const sizes = "y = 1000*sizeof(f) + 100*sizeof(n) + 10*sizeof(c) + sizeof(own)"
	vars := func(y any, n int) Vars {
		return Vars{"y": y, "f": 0.1, "n": n, "c": ocl.Convert([]float64{1}), "own": int16(1)}
	}
	narrow, wide, integers := []float32{0}, []float64{0}, []int32{0}
	ot.Check(t, Map(sizes, vars(narrow, 1), on))
	ot.Check(t, Map(sizes, vars(wide, 1), on))
	ot.Check(t, Map(sizes, vars(integers, 1), on))
	ot.Equal(t, []float64{float64(narrow[0]), wide[0], float64(integers[0])}, []float64{4842, 8882, 8482})
	ot.Check(t, Map(sizes, vars(integers, 1<<40), on)) // no int holds it
	ot.Equal(t, integers, []int32{8882})

	err := Map(sizes, Vars{"y": narrow, "f": 1e300, "n": 1, "c": ocl.Convert([]float64{1}), "own": int16(1)}, on)
	ot.Refused(t, err, "algo: Map: f: ", "1e+300 is out of range", "wrap it in ocl.In")
	if refused, ok := errors.AsType[*ocl.ArgError](err); !ok || refused.Param != "f" {
		t.Errorf("the ArgError is %+v", refused)
	}
}

func TestAnIntStaysSignedAndWideEnough(t *testing.T) {
	on, ids := ocl.On(usual(t).Device), []uint32{7}
	x := []float32{1e10}
	ot.Check(t, Map("x = -k * x / (n*n) + (big > 1e299)", Vars{"x": x, "id": ids, "k": 3, "n": 100_000, "big": ocl.In(1e300)}, on))
	near(t, "the quotient", 1, float64(x[0]), -2, 1e-6)
	ot.Check(t, Map("for (int j = -r; j <= r; j++) id++", Vars{"id": ids, "r": 1}, on))
	ot.Equal(t, ids, []uint32{10})
	ot.Equal(t, []int{ot.Must(Reduce("x * k", "a + b", 0, Vars{"x": []int32{100_000}, "k": 100_000}, on))}, []int{1e10})
}

func TestTwoNamesForTheSameHalves(t *testing.T) {
	h := []float16.Float16{0}
	ot.Check(t, Map("x = 5; y += 1", Vars{"x": h, "y": h}, ocl.On(usual(t).Device)))
	ot.Equal(t, h, []float16.Float16{float16.Fromfloat32(6)})
}

type particle struct {
	Pos     [3]float32
	Mass    float32
	VelNow  [3]float32
	Local   uint8
	_       [3]byte
	Kind    int32 `ocl:"species"`
	X       struct{ X, x float32 }
	History [5]float32
}

func TestMapOnStructs(t *testing.T) {
	r := usual(t)
	start := []particle{{Pos: [3]float32{1, 2, 3}, Mass: 2, VelNow: [3]float32{1, 0, -1}, Local: 4, Kind: 5}, {Mass: 1}}
	want := slices.Clone(start)
	want[0].Pos, want[0].History[4], want[0].X.x, want[1].X.x, want[1].History[4] = [3]float32{1.5, 2, 2.5}, 11, 7, 7, 1
	const rest = "; p.history[4] = p.Mass + p.Local + p.species; particle same = p; p.X.x = q.X.X + 0*same.Mass"
	vars := func(p any) Vars {
		q := particle{}
		q.X.X = 7
		return Vars{"p": p, "q": q, "dt": 0.5}
	}

	// On the host, three floats are a vector. In a buffer they can't be, since nothing repacks them.
	host := slices.Clone(start)
	ot.Check(t, Map("p.pos += dt * p.vel_now"+rest, vars(host), ocl.On(r.Device)))
	ot.Equal(t, host, want)
	resident := upload(t, r, start)
	ot.Check(t, Map("for (int d = 0; d < 3; d++) p.pos[d] += dt * p.vel_now[d]"+rest, vars(resident)))
	ot.Equal(t, download(t, resident), want)
}

func TestMapOnComplexNumbers(t *testing.T) {
	on := ocl.On(usual(t).Device)
	z, w := []complex64{1 + 2i, -3i}, make([]complex64, 2)
	ot.Check(t, Map("w = oclrun_cmul(c, z) + 2*z / gain + z.yx * (float2)(0, 1)", Vars{"z": z, "w": w, "c": 1i, "gain": 2.0}, on))
	ot.Equal(t, w, []complex64{-1 + 4i, 3 - 3i})

	m := mat.NewCDense(1, 2, []complex128{3 + 4i, 1i})
	total := ot.Must(Reduce("oclrun_zconj(m)", "oclrun_zmul(a, b)", complex128(1), Vars{"m": m}, on))
	ot.Equal(t, []complex128{total}, []complex128{cmplx.Conj(3+4i) * -1i})
}

func TestNamesClashWithNothing(t *testing.T) {
	on := ocl.On(usual(t).Device)
	names := strings.Fields(`i n a b T x length step M_PI GROUP TILE value combine result totals first Map get_global_id
		oclrun_index oclrun_text oclrun_var_x oclrun_identity oclrun_operand_a _ __x`)
	vars := Vars{"y": []int32{0, 0}, "v": [][2]int32{{5, 6}, {5, 6}}}
	for i, name := range names {
		vars[name] = []any{1, []int32{1, 1}}[i%2]
	}
	sum := strings.Join(names, " + ") + " + v.x + (int)length((float)0) + BLOCK"
	opts := []ocl.BuildOption{on, ocl.Define("BLOCK", 100), ocl.Define("n", "oops"), ocl.Define("tile", "oops"), ocl.Define("T", "oops")}
	ot.Check(t, Map("y = "+sum, vars, opts...))
	each := int32(len(names) + 105)
	ot.Equal(t, vars["y"].([]int32), []int32{each, each})
	ot.Equal(t, []int32{ot.Must(Reduce(sum, "a + b", int32(0), vars, opts...))}, []int32{2 * each})
}

func TestTextsMayHaveWhatPeopleWrite(t *testing.T) {
	r := usual(t)
	library := ot.Must(ocl.Compile("float combine(float x) { return 2 * x; }", ocl.On(r.Device)))
	defer library.Close()
	y := []float32{1, 2}
	ot.Check(t, Map("\uFEFF#include <oclrun/complex.h>\r\n/* y } */ float größe = combine(y); // y {\r#pragma unroll\n"+
		"for (int i = 0; i < 2; i++) größe += SQR(y) + ('}' - 125);\ny = größe + 1e+1f*h // the end",
		Vars{"y": y, "h": 1, "f": 3}, ocl.Link(library), ocl.Define("SQR(v)", "((v)*(v))")))
	ot.Equal(t, y, []float32{14, 22})
}

func TestErrorsPointIntoTheText(t *testing.T) {
	r := usual(t)
	on, vars := ocl.On(r.Device), Vars{"x": []float32{1}, "longer": []float32{2}, "k": 1}
	for code, want := range map[string][]string{
		"x = 1;\n\tlonger = x*k + nope;": {"statements:2:17", "'nope'", "\n    \tlonger = x*k + nope;\n    \t               ^"},
		"x = longer +":                   {"statements:1:13", "expected expression"},
		"x = 1; float longer = 2":        {"statements:1:14", "longer is one of the Vars"},
		"k = x":                          {"statements:1:3", "'k'"},
	} {
		err := Map(code, vars, on)
		ot.Refused(t, err, want...)
		if _, ok := errors.AsType[*ocl.BuildError](err); !ok || strings.Contains(err.Error(), "oclrun_") {
			t.Errorf("%q gives %v", code, err)
		}
	}
	_, err := Reduce("x", "a + b * x", float32(0), vars, on)
	ot.Refused(t, err, "algo: Reduce", "combine:1:9", "'x'")
	_, err = Reduce("x = 2", "a + b", float32(0), vars, on)
	ot.Refused(t, err, "value:1:3")
	b := upload(t, r, []float32{1})
	_, err = Filter(b, b, "x > y")
	ot.Refused(t, err, "algo: Filter", "keep:1:5", "'y'")
	pairs := upload(t, r, [][2]float32{{}})
	_, err = Filter(pairs, pairs, " x > 0")
	ot.Refused(t, err, "keep:1:2", "bool")
	ot.Refused(t, Map("p.nope = abs(x)", Vars{"p": []particle{{}}, "x": vars["x"]}, on), "no member named 'nope' in 'particle'", "abs is fabs")

	err = Map("x = (&longer)[1]", vars, on)
	ot.Refused(t, err, "algo: Map: longer: statements:1 reads longer[1]")
	if overrun, ok := errors.AsType[*ocl.BoundsError](err); !ok || overrun.Param != "longer" {
		t.Errorf("the BoundsError is %+v", overrun)
	}
}

func TestWrongCallsOfMap(t *testing.T) {
	r := usual(t)
	x, closed := []float32{1, 2, 3, 4, 5, 6}, upload(t, r, []float32{1})
	closed.Close()
	for _, c := range []struct {
		code string
		vars Vars
		want string
	}{
		{"x = 0", nil, "there is no array"},
		{"x = 0", Vars{"x": x, "y": x[:2]}, "y has 2 elements, but x has 6"},
		{"x = 0", Vars{"x": mat.NewDense(2, 3, nil), "y": mat.NewDense(3, 2, nil)}, "y is 3×2, but x is 2×3"},
		{"x = 0", Vars{"x": x, "y": nil}, `"y": it has no value`},
		{"x = 0", Vars{"x": x, "y": (*mat.Dense)(nil)}, `"y": it has no value`},
		{"x = 0", Vars{"x": x, "y": ocl.LocalMem(1)}, `"y": it has no value`},
		{"x = 0", Vars{"x": x, "y": "text"}, "string holds Go pointers"},
		{"x = 0", Vars{"x": x, "y": [5]int{}}, "no vector for a [5]int"},
		{"x = 0", Vars{"x": x, "y": struct{}{}}, "has no content"},
		{"x = 0", Vars{"x": x, "y": struct{ Größe int }{}}, "with a tag"},
		{"x = 0", Vars{"x": closed}, "after Close"},
		{"x = 0", Vars{"x": x, "y": Scalar(upload(t, r, x))}, "one element, not of 6"},
		{"x = 0", Vars{"x": x, "y": Scalar((*buffers.Buffer[int])(nil))}, "the buffer is nil"},
		{"x = 0", Vars{"x": x, "y) { } void f(int z": 1}, "not a name"},
		{"x = 0", Vars{"x": x, "y\n": 1}, "not a name"},
		{"x = 0", Vars{"x": x, "": 1}, "not a name"},
		{"x = 0", Vars{"x": x, "float4": 1}, "keeps that word"},
		{"x = y", Vars{"x": x[1:], "y": x[:5]}, "overlaps"},
		{" // nothing", Vars{"x": x}, "statements is empty"},
		{"x = 0; } void f(void) {", Vars{"x": x}, "statements:1:8: unmatched }"},
		{"x = 0; %> void f(void) <%", Vars{"x": x}, "statements:1:8: stray"},
		{"x = (0", Vars{"x": x}, "statements:1:5: unmatched ("},
		{"x = 0; /* open", Vars{"x": x}, "statements:1:8: stray or unclosed"},
		{"x = 0; // on \\", Vars{"x": x}, "stray"},
		{"x = 0;\n#define n 1", Vars{"x": x}, "statements:2:1: only #pragma"},
		{"#include \"secret.h\"\nx = 0", Vars{"x": x}, "only #pragma"},
		{strings.Repeat(" ", maxText) + "x = 0", Vars{"x": x}, "more than 64 KiB"},
	} {
		ot.Refused(t, Map(c.code, c.vars, ocl.On(r.Device)), "algo: Map: ", c.want)
	}
	ot.Equal(t, x, []float32{1, 2, 3, 4, 5, 6})
}

func TestReduceKeepsTheOrder(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		dst := inView(t, r, make([]affine, 1))
		for _, n := range r.lengths(8) {
			x, want := affines(n), affine{1, 0}
			for _, a := range x {
				want = want.then(a)
			}
			ot.Check(t, ReduceInto(dst, "x", thenApply, affine{1, 0}, Vars{"x": inView(t, r, x)}))
			ot.Equal(t, download(t, dst), []affine{want})
			if r.name == "usual" {
				ot.Equal(t, []affine{ot.Must(Reduce("x", thenApply, affine{1, 0}, Vars{"x": x}, ocl.On(r.Device)))}, []affine{want})
			}
		}
	})
}

func TestReduceOfOtherTypes(t *testing.T) {
	r, n := usual(t), 20_000
	on, x := ocl.On(r.Device), ramp[float32](n)

	type summary struct {
		Found bool
		Sum   [3]float64
		Count int16
	}
	got := ot.Must(Reduce("(T){x > 998, (double3)(x, 1, i), x == 0}", "(T){a.found || b.found, a.sum + b.sum, a.count + b.count}", summary{}, Vars{"x": x}, on))
	ot.Equal(t, []summary{got}, []summary{{true, [3]float64{20 * 499500, float64(n), float64(n * (n - 1) / 2)}, 20}})

	for _, limit := range []float64{998, 999} {
		ot.Equal(t, []bool{ot.Must(Reduce("x > limit", "a || b", false, Vars{"x": x, "limit": limit}, on))}, []bool{limit < 999})
	}

	ot.NotInShort(t, "builds")
	want := 1
	for i := range n {
		want = want * (i + 1) % 1_000_003
	}
	ot.Equal(t, []int{ot.Must(Reduce("i + 1;", "a * b % p", 1, Vars{"x": x, "p": 1_000_003}, on))}, []int{want})

	bounds := ot.Must(Reduce("(float2)(x, -x)", "fmin(a, b)", [2]float32{float32(math.Inf(1)), float32(math.Inf(1))}, Vars{"x": x}, on))
	ot.Equal(t, bounds[:], []float32{0, -999})
}

func TestReduceOfLargeValues(t *testing.T) {
	ot.NotInShort(t, "builds")
	type bins struct{ Counts [128]int32 }
	eachRig(t, func(t *testing.T, r rig) {
		library := ot.Must(ocl.Compile("int one(void) { return 1; }", ocl.On(r.Device)))
		defer library.Close()
		x, want := ramp[int32](300), bins{}
		for _, v := range x {
			want.Counts[v%128]++
		}
		got := ot.Must(Reduce("({ T own = {{0}}; own.counts[x % 128] = one(); own; })",
			"({ for (int k = 0; k < 128; k++) a.counts[k] += b.counts[k]; a; })", bins{}, Vars{"x": x}, ocl.Link(library)))
		ot.Equal(t, got.Counts[:], want.Counts[:])
	})
}

func TestWrongCallsOfReduce(t *testing.T) {
	vars, on := Vars{"x": []float32{1}}, ocl.On(usual(t).Device)
	_, err := Reduce("x", "a + b", "", vars, on)
	ot.Refused(t, err, "algo: Reduce: the type of the identity", "holds Go pointers")
	_, err = Reduce[any]("x", "a + b", nil, vars, on)
	ot.Refused(t, err, "holds Go pointers")
	_, err = Reduce("x", "a + b", [5]float32{}, vars, on)
	ot.Refused(t, err, "the field of a struct")
	_, err = Reduce("x", "a + b", struct{ V [129]float32 }{}, vars, on)
	ot.Refused(t, err, "516 bytes", "the most is 512")
	_, err = Reduce("x", "a + b", float16.Float16(0), vars, on)
	ot.Refused(t, err, "use float32")
	_, err = Reduce("x); return (2", "a + b", 0, vars, on)
	ot.Refused(t, err, "value:1:2: unmatched )")
	_, err = Reduce("x", "a; b", 0, vars, on)
	ot.Refused(t, err, "combine:1:2: it must be one expression")
}
