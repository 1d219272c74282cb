package launch_test

import (
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// Each form holds numbers that the kernel sees in order. It adds each one's index to it, so a swap or a stray store shows.
func TestRandomFormsRoundTrip(t *testing.T) {
	const source = `
		__kernel void flat(__global double *x) { size_t i = get_global_id(0); x[i] += i; }
		__kernel void pairs(__global double2 *x) { size_t i = get_global_id(0); x[i] += (double2)(2 * i, 2 * i + 1); }
		__kernel void triples(__global double3 *x) { size_t i = get_global_id(0); x[i] += (double3)(3 * i, 3 * i + 1, 3 * i + 2); }
		__kernel void narrow(__global float *x) { size_t i = get_global_id(0); x[i] += i; }`
	forms := []struct {
		kernel string
		elem   reflect.Type
	}{
		{"pairs", reflect.TypeFor[r2.Vec]()}, {"triples", reflect.TypeFor[r3.Vec]()}, {"flat", reflect.TypeFor[r3.Vec]()},
		{"flat", reflect.TypeFor[float64]()}, {"flat", reflect.TypeFor[[5]float64]()}, {"flat", reflect.TypeFor[[3][2][3]float64]()},
		{"pairs", reflect.TypeFor[[3][4]float64]()}, {"triples", reflect.TypeFor[[2]r3.Vec]()}, {"narrow", reflect.TypeFor[[2]r2.Vec]()},
	}
	ot.EachPath(t, func(t *testing.T, dev *ocl.Device) {
		p, r := ot.Must(ocl.Build(source, ocl.On(dev))), rand.New(rand.NewPCG(18, 1))
		defer p.Close()
		for round := range ot.Scale(t, 45, 10) {
			form := forms[round%len(forms)]
			rows, cols := 1+r.IntN(6), 1+r.IntN(5)
			if round%7 == 6 {
				cols = ot.Scale(t, 3000, 5)
			}
			// The rows lie in one array, with gaps or without, in order or not.
			stride := cols + r.IntN(2)
			all, order := reflect.MakeSlice(reflect.SliceOf(form.elem), rows*stride+1, rows*stride+1), ot.Make(rows, func(i int) int { return i })
			arg := reflect.MakeSlice(reflect.SliceOf(all.Type()), rows, rows)
			if r.IntN(2) == 0 {
				order = r.Perm(rows)
			}
			for i, at := range order {
				arg.Index(i).Set(all.Slice(1+at*stride, 1+at*stride+cols))
			}
			switch r.IntN(4) {
			case 0:
				arg = arg.Index(0)
			case 1:
				arg = arg.Index(0).Convert(reflect.PointerTo(reflect.ArrayOf(cols, form.elem)))
			}

			for _, number := range numbersOf(all) {
				number.SetFloat(-1)
			}
			passed, v := numbersOf(reflect.Indirect(arg)), arg.Interface()
			for _, number := range passed {
				number.SetFloat(7)
			}
			if form.kernel == "narrow" {
				v = ocl.Convert(v)
			}
			ot.Check(t, p.Run(form.kernel, v, ocl.LocalSize(1)))
			for i, number := range passed {
				if number.Float() != float64(7+i) {
					t.Fatalf("%v for %s, %d×%d in the order %v: number %d is %v", arg.Type(), form.kernel, rows, cols, order, i, number)
				}
				number.SetFloat(-1)
			}
			for i, number := range numbersOf(all) {
				if number.Float() != -1 {
					t.Fatalf("%v for %s: number %d, which wasn't passed, is %v", arg.Type(), form.kernel, i, number)
				}
			}
		}
	})
}

const formKernels = `
	__kernel void flat(__global double *x) { size_t i = get_global_id(0); x[i] += i; }
	__kernel void sum(__global double *x, __global const double *y) { size_t i = get_global_id(0); x[i] += y[i]; }
	__kernel void grid(__global double *x) { x[get_global_id(1) * get_global_size(0) + get_global_id(0)] = 10 * get_global_id(1) + get_global_id(0); }
	__kernel void fours(__global double4 *x) { x[get_global_id(0)].w = 1; }
	__kernel void threes(__global double3 *x) { x[get_global_id(0)] *= 2; }
	__kernel void cube(__global double *x) { x[(get_global_id(2) * 3 + get_global_id(1)) * 4 + get_global_id(0)] += get_global_size(0); }`

func TestNestedForms(t *testing.T) {
	ot.WithoutChecks(t)
	dev := ot.Device(t)
	p := ot.Must(ocl.Build(formKernels, ocl.On(dev)))
	defer p.Close()
	z := []complex128{1i, 2}
	ot.Check(t, p.Run("flat", z))
	ot.Equal(t, z, []complex128{2i, 4 + 3i})
	column := mat.NewCDense(2, 2, nil)
	ot.Check(t, p.Run("flat", column.Slice(0, 2, 1, 2)))
	ot.Equal(t, column.RawCMatrix().Data, []complex128{0, 1i, 0, 2 + 3i})
	resident := ot.Must(buffers.New[[2]float64](dev, 2))
	ot.Check(t, p.Run("flat", resident))
	ot.Equal(t, ot.Must(resident.ReadAll()), [][2]float64{{0, 1}, {2, 3}})

	ot.Refused(t, p.Run("fours", make([][3]float64, 4)), "pass [][4]float64")
	ot.Refused(t, p.Run("fours", make([]r3.Vec, 4)), "pass [][4]float64")
	ot.Refused(t, p.Run("fours", make([]struct{ Z, Y, X, W float64 }, 1)), "in the order z, y, x, w")
	ot.Refused(t, p.Run("fours", make([]struct{ Mass, X, Y, Z float64 }, 1)), "in the order mass, x, y, z")
	ot.Refused(t, p.Run("fours", slices.Collect(slices.Chunk(make([]float64, 12), 3))), "a row's length 3 is not a multiple of 4")
	ot.Refused(t, p.Run("threes", make([]struct{ X, Y, Z, Mass float64 }, 1)), "field Mass", "lies in the padding")
	ot.Check(t, errors.Join(p.Run("threes", make([]struct{ X, Y, Z, Pad float64 }, 1)), p.Run("fours", make([]struct{ X, Y, W, H float64 }, 1))))

	// Where the layouts agree, a device that shares the host's memory gets no copy.
	if ot.Traits(t).HostMemoryIsCoherent {
		backing := make([]float64, 6)
		for _, v := range []any{new([3][3][3]float64), z, make([]r2.Vec, 3), [][]float64{backing[:3], backing[3:]}} {
			if route := ot.Must(ot.Must(p.Kernel("flat")).Explain(v)).Arrays[0].Route; !strings.Contains(route, "in place") {
				t.Errorf("%T is %s", v, route)
			}
		}
	}
}

func TestOverCoversAllOfAValueOrRefuses(t *testing.T) {
	dev := ot.Device(t)
	p := ot.Must(ocl.Build(formKernels, ocl.On(dev)))
	defer p.Close()
	grid, cube, fours := make([][3]float64, 2), new([2][3][4]float64), make([][4]float64, 2)
	for range 2 { // the second call repeats the plan
		ot.Check(t, errors.Join(p.Run("grid", grid, ocl.Over(grid)), p.Run("cube", cube, ocl.Over(cube)), p.Run("fours", fours, ocl.Over(fours))))
	}
	ot.Equal(t, grid, [][3]float64{{0, 1, 2}, {10, 11, 12}})
	ot.Equal(t, append(cube[0][:], cube[1][:]...), slices.Repeat([][4]float64{{8, 8, 8, 8}}, 6))
	ot.Equal(t, fours, [][4]float64{{3: 1}, {3: 1}})

	resident := ot.Must(buffers.From(dev, grid))
	for _, v := range []any{grid, cube, make([]complex128, 2), resident} {
		ot.Refused(t, p.Run("flat", v, ocl.Over(v)), "ocl.Over counts its 2 Go elements", "use ocl.GlobalSize")
	}
	ot.Refused(t, p.Run("grid", resident, ocl.Over(resident)), "the kernel takes it as 6")
	rows := [][]float64{{1, 2, 3}, {4, 5, 6}}
	ot.Refused(t, p.Run("flat", rows, ocl.Over(rows)), "never asks about dimension 1")
}

func TestRows(t *testing.T) {
	p := ot.Must(ocl.Build(formKernels, ocl.On(ot.Device(t))))
	defer p.Close()
	rows := [][]float64{make([]float64, 3), make([]float64, 3)}
	ot.Check(t, errors.Join(p.Run("grid", ocl.Out(rows), ocl.Over(rows)), p.Run("sum", rows, rows)))
	ot.Equal(t, append(rows[0], rows[1]...), []float64{0, 2, 4, 20, 22, 24})
	ot.Check(t, p.Run("flat", [][]float64{}, ocl.GlobalSize(0)))

	x := make([]float64, 8)
	ot.Refused(t, p.Run("flat", [][]float64{x[:2], x[2:4], x[4:7]}), "row 2 has 3 elements, but row 0 has 2")
	ot.Refused(t, p.Run("grid", x, ocl.Over([][]float64{x, nil})), "row 1 has 0 elements")
	ot.Refused(t, p.Run("flat", [][]float64{x[5:7], x[:2], x[4:6]}), "row 2 overlaps row 0")
	ot.Refused(t, p.Run("flat", [][]float64{x[:2], x[1:3], x[2:4]}), "row 1 overlaps row 0")
	ot.Refused(t, p.Run("sum", [][]float64{x[6:], x[:2]}, x[1:5]), "it overlaps argument 1")
	ot.Check(t, p.Run("sum", [][]float64{x[6:], x[:2]}, x[2:6]))
	ot.Refused(t, p.Run("flat", rows, ocl.GlobalSize(7)), "x has 6 elements")
}

func TestSmallValues(t *testing.T) {
	p := ot.Must(ocl.Build(`__kernel void k(__global float *out, int flag, int3 size, float3 at, float x) {
		vstore8((float8)(flag, convert_float3(size), at, x), 0, out);
	}`, ocl.On(ot.Device(t))))
	defer p.Close()
	got, size := make([]float32, 8), [3]int{1, -2, 3}
	ot.Check(t, p.Run("k", got, true, size, r3.Vec{X: 0.1, Y: 5, Z: 6}, ocl.Convert(1<<24+1)))
	ot.Equal(t, got, []float32{1, 1, -2, 3, 0.1, 5, 6, 1 << 24})
	ot.Check(t, p.Run("k", got, false, ocl.Convert([3]float64{7, 8, 9}), size, ocl.Convert(1e-60)))
	ot.Equal(t, got, []float32{0, 7, 8, 9, 1, -2, 3, 0})

	ot.Refused(t, p.Run("k", got, 1.0, size, size, 0), "(flag)", "pass an integer")
	ot.Refused(t, p.Run("k", got, ocl.Convert(1.5), size, size, 0), "1.5 is not a whole number")
	ot.Refused(t, p.Run("k", got, 1, [3]int{1, 1 << 31}, size, 0), "(size)", "2147483648 is out of range")
	ot.Refused(t, p.Run("k", got, 1, r3.Vec{}, size, 0), "(size)", "pass [3]int32")
	ot.Refused(t, p.Run("k", got, 1, image.Pt(1, 2), size, 0), "(size)", "pass [3]int32")
	ot.Refused(t, p.Run("k", got, 1, size, size, true), "(x)", "pass float32")
	ot.Refused(t, p.Run("k", got, 1, size, size, 1e-60), "would become zero", "wrap it in ocl.Convert")
	ot.Refused(t, p.Run("k", got, 1, size, size, ocl.Convert(math.MaxFloat64)), "out of range")
}

func TestConvertedBuffers(t *testing.T) {
	dev := ot.Device(t)
	indices := ot.Make(ot.Scale(t, 100_000, 5), func(i int) int { return 3*i - 4 })
	ot.Equal(t, ot.Must(ot.Must(buffers.FromConverted[int32](dev, indices)).ReadAll()), ot.Make(len(indices), func(i int) int32 { return int32(3*i - 4) }))
	ot.Equal(t, ot.Must(ot.Must(buffers.FromConverted[[2]float32](dev, []r2.Vec{{X: 0.1, Y: 2}})).ReadAll()), [][2]float32{{0.1, 2}})
	ot.Equal(t, ot.Must(ot.Must(buffers.FromConverted[uint8](dev, []bool{true, false})).ReadAll()), []uint8{1, 0})
	ot.Equal(t, ot.Must(ot.Must(buffers.FromConverted[[4]float32](dev, []r3.Vec{{X: 1, Y: 2, Z: 3}, {Z: 4}})).ReadAll()), [][4]float32{{1, 2, 3}, {2: 4}})
	refusal := func(_ any, err error) error { return err }
	ot.Refused(t, refusal(buffers.FromConverted[struct{ Y, X float32 }](dev, []r2.Vec{{}})), "the names of their fields differ")
	ot.Refused(t, refusal(buffers.FromConverted[int32](dev, []int{0, 1 << 40})), "element 1", "out of range")
	ot.Refused(t, refusal(buffers.FromConverted[int32](dev, []complex64{1})), "complex64 can't be converted to int32")
	ot.Refused(t, refusal((*buffers.Buffer[int32])(nil).ReadAll()), "nil")
}

func TestRandomViewsAtAnyOffset(t *testing.T) {
	const source = `
		__kernel void add(__global float *x, __global const float *y) { size_t i = get_global_id(0); x[i] += y[i] + get_group_id(0); }
		__kernel void wide(__global float *x, __constant float *y) { *(__global float4 *)x += y[0]; }`
	ot.EachPath(t, func(t *testing.T, dev *ocl.Device) {
		p, r := ot.Must(ocl.Build(source, ocl.On(dev))), rand.New(rand.NewPCG(18, 2))
		defer p.Close()
		add, want := ot.Must(p.Kernel("add")), ot.Make(200, func(i int) float32 { return float32(i) })
		whole := ot.Must(buffers.From(dev, want))
		for round := range ot.Scale(t, 60, 12) {
			n, a, b := 4+r.IntN(40), r.IntN(50), 100+r.IntN(50)
			x, y := ot.Must(ot.Must(whole.View(a/2, 100)).View(a-a/2, a-a/2+n)), ot.Must(whole.View(b, b+n))
			sum := func(from int, offset int) {
				for i := offset; i < n; i++ {
					want[a+i] += want[from+i] + float32(i-offset)
				}
			}
			switch one := ocl.LocalSize(1); round % 6 {
			case 0: // the second repeats the plan, and the third has another view
				ot.Check(t, errors.Join(add.Enqueue(x, y, one), add.Enqueue(x, y, one), add.Enqueue(x, ot.Must(whole.View(101, 101+n)), one)))
				sum(b, 0)
				sum(b, 0)
				sum(101, 0)
			case 1:
				ot.Check(t, errors.Join(add.Run(x, x, one), add.Run(ocl.In(x), y, one)))
				sum(a, 0)
			case 2:
				ot.Check(t, add.Run(ocl.Out(x), want[b:b+n], one))
				clear(want[a : a+n])
				sum(b, 0)
			case 3:
				ot.Check(t, add.Run(x, y, one, ocl.GlobalOffset(2), ocl.GlobalSize(n-2)))
				sum(b, 2)
			case 4:
				ot.Check(t, p.Run("wide", x, y))
				for i := range 4 {
					want[a+i] += want[b]
				}
			case 5:
				ot.Check(t, errors.Join(x.CopyFrom(y), y.Fill(3)))
				copy(want[a:a+n], want[b:])
				copy(want[b:b+n], ot.Make(n, func(int) float32 { return 3 }))
			}
			ot.Equal(t, ot.Must(whole.ReadAll()), want)
			ot.Refused(t, add.Run(x, y, ocl.LocalSize(1), ocl.GlobalSize(n+1)), fmt.Sprintf("has %d elements", n))
		}
		ot.Refused(t, add.Run(ot.Must(whole.View(1, 9)), ot.Must(whole.View(0, 8)), ocl.LocalSize(1)), "it overlaps argument 1")
	})
}

func TestAViewAtAnyOffsetIsNotCopied(t *testing.T) {
	ot.WithoutChecks(t)
	dev := ot.Device(t)
	p := ot.Must(ocl.Build(formKernels, ocl.On(dev)))
	defer p.Close()
	row := ot.Must(ot.Must(buffers.New[float64](dev, 300)).View(100, 200))
	if route := ot.Must(ot.Must(p.Kernel("flat")).Explain(row)).Arrays[0].Route; !strings.Contains(route, "moves its pointer") {
		t.Errorf("its route is: %s", route)
	}
}

// The compiler may join the narrow accesses into one that needs the struct's alignment.
func TestAViewThatIsCastToAnAlignedStruct(t *testing.T) {
	const source = `
		typedef struct { float4 pos; float a, b, c, d; } body;
		__kernel void k(__global float *x, __global float *y, int first) {
			__global body *q = (__global body *)(first ? x : y) + get_global_id(0);
			q->a += 1, q->b += 2, q->c += 3, q->d += 4;
		}`
	dev := ot.Device(t)
	view := ot.Must(ot.Must(buffers.New[float32](dev, 65)).View(1, 65))
	ot.Check(t, ocl.Run(source, view, make([]float32, 64), 1, ocl.GlobalSize(8), ocl.On(dev)))
	ot.Equal(t, ot.Must(view.ReadAll()), slices.Repeat([]float32{4: 1, 2, 3, 4}, 8))
}

func TestUnevenGroups(t *testing.T) {
	const source = `
		__kernel void sizes(__global int *x) { x[get_global_id(1) * get_global_size(0) + get_global_id(0)] = 10 * get_local_size(1) + get_local_size(0); }
		__kernel void firsts(__global int *x, __global int *first) {
			x[get_global_id(0)] = get_num_groups(0);
			if (get_local_id(0) == 0) first[get_group_id(0)] = get_global_id(0);
		}
		__kernel void classic(__global int *x) { x[get_group_id(0) * get_local_size(0) + get_local_id(0)] = 1; }`
	dev, x := ot.Device(t), make([]int32, 10)
	four := ocl.LocalSize(4)
	ot.Refused(t, ot.Must(ocl.Build(source, ocl.On(dev))).Run("classic", x, ocl.GlobalSize(10), four), "doesn't divide")
	if !dev.Info().NonUniformGroups {
		t.Skip("the device has only uniform groups")
	}
	uniform := ot.Must(ocl.Build(source, ocl.On(dev), ocl.Flags("-cl-std=CL2.0", "-cl-uniform-work-group-size")))
	ot.Refused(t, uniform.Run("classic", x, ocl.GlobalSize(10), four), "doesn't divide")
	ot.EachPath(t, func(t *testing.T, dev *ocl.Device) {
		p := ot.Must(ocl.Build(source, ocl.On(dev), ocl.Flags("-cl-std=CL2.0")))
		defer p.Close()
		grid := make([]int32, 9)
		ot.Check(t, p.Run("sizes", grid, ocl.GlobalSize(3, 3), ocl.LocalSize(2, 2)))
		ot.Equal(t, grid, []int32{22, 22, 21, 22, 22, 21, 12, 12, 11})

		first := []int32{-1, -1, -1, -1}
		ot.Check(t, p.Run("firsts", x, first, ocl.Over(x), four))
		ot.Equal(t, append(first, x[9]), []int32{0, 4, 8, -1, 3})
		ot.Refused(t, p.Run("firsts", x, first[:2], ocl.Over(x), four), "first[2] in work-item 8")
		ot.Refused(t, p.Run("firsts", x[:9], first, ocl.GlobalSize(10), four), "x[9] in work-item 9")

		// The last group's own size gives it other elements than its ids, so the rest must keep its content.
		ot.Check(t, p.Run("classic", x, ocl.GlobalSize(10), four))
		ot.Equal(t, x, []int32{1, 1, 1, 1, 1, 1, 1, 1, 3, 3})
	})
}
