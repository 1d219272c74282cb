package launch_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/x448/float16"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// randomType is one type in both languages.
type randomType struct {
	goType      reflect.Type
	name, array string   // "float" and "[3]"
	numbers     []string // how to reach each number from a value, in order
}

var scalarTypes = []struct {
	name string
	zero any
}{
	{"char", int8(0)}, {"uchar", uint8(0)}, {"short", int16(0)}, {"ushort", uint16(0)}, {"int", int32(0)},
	{"uint", uint32(0)}, {"long", int64(0)}, {"ulong", uint64(0)}, {"float", float32(0)}, {"double", 0.0},
}

// newRandomType writes the declarations that the type needs to source.
func newRandomType(r *rand.Rand, source *strings.Builder, depth int, mayBeArray bool) (t randomType) {
	nest := func(prefix string, inner randomType) {
		for _, n := range inner.numbers {
			t.numbers = append(t.numbers, prefix+n)
		}
	}
	s := scalarTypes[r.IntN(len(scalarTypes))]
	switch choice := r.IntN(3 + 2*depth); {
	case choice == 0:
		return randomType{goType: reflect.TypeOf(s.zero), name: s.name, numbers: []string{""}}
	case choice == 2 && mayBeArray:
		elem, n := newRandomType(r, source, max(depth-1, 0), false), 1+r.IntN(3)
		t = randomType{goType: reflect.ArrayOf(n, elem.goType), name: elem.name, array: fmt.Sprintf("[%d]", n)}
		for i := range n {
			nest(fmt.Sprintf("[%d]", i), elem)
		}
	case choice <= 2:
		n := []int{2, 3, 3, 4, 8, 16}[r.IntN(6)]
		t = randomType{goType: reflect.ArrayOf(n, reflect.TypeOf(s.zero)), name: fmt.Sprint(s.name, n)}
		t.numbers = ot.Make(n, func(i int) string { return fmt.Sprintf(".s%x", i) })
	default:
		var fields []reflect.StructField
		var body string
		for i := range 1 + r.IntN(4) {
			if r.IntN(4) == 0 {
				fields = append(fields, reflect.StructField{Name: "_", PkgPath: "p", Type: reflect.ArrayOf(1+r.IntN(9), reflect.TypeFor[byte]())})
			}
			f := newRandomType(r, source, depth-1, true)
			fields = append(fields, reflect.StructField{Name: fmt.Sprint("Field", i), Type: f.goType})
			body += fmt.Sprintf(" %s field_%d%s;", f.name, i, f.array)
			nest(fmt.Sprint(".field_", i), f)
		}
		t.goType, t.name = reflect.StructOf(fields), fmt.Sprint("s", source.Len())
		fmt.Fprintf(source, "typedef struct {%s } %s;\n", body, t.name)
	}
	return t
}

// numbersOf lists the numbers in v, in order.
func numbersOf(v reflect.Value) (all []reflect.Value) {
	switch v.Kind() {
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			all = append(all, numbersOf(v.Index(i))...)
		}
	case reflect.Struct:
		for f, field := range v.Fields() {
			if f.Name != "_" {
				all = append(all, numbersOf(field)...)
			}
		}
	default:
		return []reflect.Value{v}
	}
	return all
}

func TestRandomTypesRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 1))
	for range ot.Scale(t, shorter(30, 2), 8) {
		var source strings.Builder
		typ := newRandomType(r, &source, 2, false)
		fmt.Fprintf(&source, "__kernel void k(__global %[1]s *x, %[1]s v) {\nsize_t i = get_global_id(0);\n", typ.name)
		for j, n := range typ.numbers { // each number differently, so that a swap shows
			fmt.Fprintf(&source, "x[i]%[1]s += v%[1]s + %[2]d;\n", n, j%7)
		}
		source.WriteString("}")

		n := []int{1, 17, 130, ot.Scale(t, 300_000/len(typ.numbers), 3)}[r.IntN(4)]
		all, v := reflect.MakeSlice(reflect.SliceOf(typ.goType), n+2, n+2), reflect.New(typ.goType).Elem()
		fill := func(v reflect.Value) []int {
			numbers := numbersOf(v)
			return ot.Make(len(numbers), func(i int) int {
				x := r.IntN(50)
				numbers[i].Set(reflect.ValueOf(x).Convert(numbers[i].Type()))
				return x
			})
		}
		want, add := fill(all), fill(v)
		for i := len(add); i < len(want)-len(add); i++ {
			want[i] += add[i%len(add)] + i%len(add)%7
		}
		if err := ocl.Run(source.String(), all.Slice(1, n+1).Interface(), v.Interface()); err != nil {
			t.Fatalf("%v\n%s", err, &source)
		}
		for i, number := range numbersOf(all) {
			if got := number.Convert(reflect.TypeFor[int]()).Int(); got != int64(want[i]) {
				t.Fatalf("x[%d]%s is %d, want %d\n%v\n%s", i/len(add)-1, typ.numbers[i%len(add)], got, want[i], typ.goType, &source)
			}
		}
	}
}

func TestStructs(t *testing.T) {
	const source = sample.ParticleSource
	type Particle struct {
		Mass     float32
		Position [4]float32 `ocl:"pos"`
		velNow   [4]float32
	}
	p := []Particle{{2, [4]float32{1, 2, 3, 4}, [4]float32{1, 0, 0, 1}}, {Mass: 1, velNow: [4]float32{5, 6, 7, 8}}}
	ot.Check(t, ocl.Run(source, p))
	ot.Equal(t, p, []Particle{{2, [4]float32{3, 2, 3, 6}, [4]float32{1, 0, 0, 1}}, {1, [4]float32{5, 6, 7, 8}, [4]float32{5, 6, 7, 8}}})

	type vec = [4]float32
	type Swapped struct {
		Mass        float32
		VelNow, Pos vec
	}
	type Missing struct {
		Mass float32
		Pos  vec
	}
	type Wider struct {
		Mass        float64
		Pos, VelNow vec
	}
	type Extra struct {
		Mass               float32
		Pos, VelNow, Color vec
	}
	ot.Refused(t, ocl.Run(source, []Swapped{{}}), "Swapped.VelNow", "particle.pos (<source>:1)")
	ot.Refused(t, ocl.Run(source, []Missing{{}}), "no field for particle.vel_now")
	ot.Refused(t, ocl.Run(source, []Wider{{}}), "field Wider.Mass is float64, but particle.mass (<source>:1) is float")
	ot.Refused(t, ocl.Run(source, []Extra{{}}), "Extra.Color")
	wide := []Wider{{Mass: 0.1, VelNow: vec{10}}}
	ot.Check(t, ocl.Run(source, ocl.Convert(wide)))
	ot.Equal(t, wide, []Wider{{0.1, vec{1}, vec{10}}})

	dev := ot.Device(t)
	ot.Refused(t, ocl.Run(source, ot.Must(buffers.From(dev, p))), "36 bytes", "48", "add _ [12]byte before Particle.Position")
	type Padded struct {
		Mass        float32
		_           [12]byte
		Pos, VelNow vec
	}
	resident := ot.Must(buffers.From(dev, []Padded{{Mass: 3, VelNow: vec{1, 2}}}))
	ot.Check(t, ocl.Run(source, resident))
	ot.Equal(t, sample.Read(t, resident), []Padded{{Mass: 3, Pos: vec{3, 6}, VelNow: vec{1, 2}}})
}

func TestVectorsComplexAndHalf(t *testing.T) {
	const source = `__kernel void k(__global float4 *flat, __global float3 *three, __global float2 *z, __global double2 *w,
			__global half *h, __global char *text, __global void *raw, __global int (*rows)[2], float3 by, double2 shift) {
		size_t i = get_global_id(0);
		flat[i] = flat[i].wzyx;
		three[i] *= by;
		z[i] = z[i].yx;
		w[i] += shift;
		vstore_half(vload_half(i, h) * 2, i, h);
		text[i] -= 'a' - 'A';
		((__global short *)raw)[i] = -1;
		rows[i][1] = rows[i][0];
	}`
	type meters float32
	half := float16.Fromfloat32
	flat, three, z, w := []meters{1, 2, 3, 4, 5, 6, 7, 8}, [2][3]float32{{1, 1, 1}, {2, 2, 2}}, []complex64{1 + 2i, 3}, []complex128{1i, 2}
	h, text, rows := []float16.Float16{half(1.5), half(-3)}, []byte("ok"), []int32{1, 0, 2, 0}
	var raw struct{ A, B uint16 }
	ot.Check(t, ocl.Run(source, flat, &three, z, w, h, text, &raw, rows, [3]float32{1, 2, 3}, 1+1i))
	ot.Equal(t, flat, []meters{4, 3, 2, 1, 8, 7, 6, 5})
	ot.Equal(t, three[:], [][3]float32{{1, 2, 3}, {2, 4, 6}})
	ot.Equal(t, z, []complex64{2 + 1i, 3i})
	ot.Equal(t, w, []complex128{1 + 2i, 3 + 1i})
	ot.Equal(t, h, []float16.Float16{half(3), half(-6)})
	ot.Equal(t, text, []byte("OK"))
	ot.Equal(t, []uint16{raw.A, raw.B}, []uint16{0xFFFF, 0xFFFF})
	ot.Equal(t, rows, []int32{1, 1, 2, 2})
	ot.Refused(t, ocl.Run(source, flat, &three, z, w, []uint16{1, 2}, text, &raw, rows, [3]float32{}, 0i), "(h)", "[]float16.Float16")
}

func TestConvert(t *testing.T) {
	const source = `__kernel void k(__global float *x, __global int *n) {
		size_t i = get_global_id(0);
		if (i % 2) { x[i] *= 2; n[i] *= 2; }
	}`
	ot.EachPath(t, func(t *testing.T, dev *ocl.Device) {
		size := ot.Scale(t, 200_001, 5)
		x, n := sample.Constant(size, 0.1), sample.Constant(size, 1<<20)
		ot.Check(t, ocl.Run(source, ocl.Convert(x), ocl.Convert(n), ocl.On(dev)))
		ot.Equal(t, x, ot.Make(size, func(i int) float64 { return []float64{0.1, float64(float32(0.2))}[i%2] }))
		ot.Equal(t, n, ot.Make(size, func(i int) int { return 1 << (20 + i%2) }))

		n[size-1] = 1 << 31
		plain := sample.Ramp(size)
		ot.Refused(t, ocl.Run(source, ocl.Out(plain), ocl.Convert(n), ocl.On(dev)), "(n)", fmt.Sprint("element ", size-1), "2147483648 is out of range")
		ot.Equal(t, plain, sample.Ramp(size))

		small := []int8{1, 2, 3, 100}
		x = []float64{1, 1, 1, 1}
		ot.Refused(t, ocl.Run(source, ocl.Convert(x), ocl.Convert(small), ocl.On(dev)), "(n)", "element 3", "200 is out of range for int8")
		ot.Equal(t, small, []int8{1, 2, 3, 100})
		ot.Equal(t, x, sample.Constant(4, 1.0))
		ot.Refused(t, ocl.Run(source, plain[:4], ocl.Convert(small), ocl.On(dev)), "out of range")
		ot.Equal(t, plain, sample.Ramp(size))

		x = []float64{1e-60, 1.00000001} // as floats they equal the results, but the kernel assigns them all
		ot.Check(t, sample.RunMul([]float32{0, 1}, []float32{0, 1}, ocl.Convert(x), ocl.On(dev)))
		ot.Equal(t, x, []float64{0, 1})
		ot.Refused(t, ocl.Run(source, sample.Ramp(1), ocl.Convert([]float64{1.5}), ocl.On(dev)), "not a whole number")
	})
}

func TestConvertMakesBoolsZeroOrOne(t *testing.T) {
	const source = "__kernel void k(__global uchar *x, int step) { x[get_global_id(0)] ^= step; }"
	flags, on := []bool{true, false, true}, ocl.On(ot.Device(t))
	ot.Check(t, ocl.Run(source, ocl.Convert(flags), 1, on))
	ot.Equal(t, flags, []bool{false, true, false})
	ot.Refused(t, ocl.Run(source, ocl.Convert(flags), 2, on), "the result 2 is out of range for bool")
	ot.Refused(t, ocl.Run(source, flags, 1, on), "wrap it in ocl.Convert")
	ot.Equal(t, flags, []bool{false, true, false})
}
