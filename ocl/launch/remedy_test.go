package launch_test

import (
	"errors"
	"fmt"
	"image"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/linalg"
)

// A wrapped is a value with the names of its wrappers, which a remedy can add to and drop from.
type wrapped struct {
	value    any
	wrappers []string
}

func (w wrapped) arg() any {
	v := w.value
	for _, name := range w.wrappers {
		v = map[string]func(any) ocl.Arg{"In": ocl.In, "Out": ocl.Out, "Convert": ocl.Convert}[name](v)
	}
	return v
}

type options struct {
	Steps int32
	Dir   [4]float32
}

// remedyKernels gives each kind of parameter a statement that uses it.
var remedyKernels = map[string]string{
	"int x": "", "uchar x": "", "float x": "", "int3 x": "", "double2 x": "", "options x": "", "sampler_t x": "",
	"__local float *x": "x[0] = 1", "__constant int *x": "", "__global void *x": "",
	"__global float *x": "x[0] = 1", "__global const float *x": "", "__global int *x": "x[0] = 1", "__global double *x": "x[0] = 1",
	"__global double3 *x": "x[0] = 1", "__global uchar4 *x": "x[0] = 1", "__global const uchar *x": "", "__global options *x": "x->steps = 1",
	"read_only image2d_t x": "read_imagef(x, (int2)(0))", "write_only image2d_t x": "write_imagef(x, (int2)(0), (float4)(1))",
	"read_only image1d_t x": "read_imagef(x, 0)", "read_only image1d_buffer_t x": "read_imagef(x, 0)",
	"read_only image2d_array_t x": "read_imagef(x, (int4)(0))", "read_only image3d_t x": "read_imagef(x, (int4)(0))",
}

// namedValues gives a value for each phrase that a remedy may name one with.
func namedValues(dev *ocl.Device) map[string]any {
	type padded struct {
		Steps int32
		_     [12]byte
		Dir   [4]float32
	}
	const fields, paddedFields = "struct{steps int32; dir [4]float32}", "struct{steps int32; _ [12]byte; dir [4]float32}"
	rgba, pixels := buffers.Format{Order: buffers.RGBA, Type: buffers.Float}, make([]float32, 32)
	return map[string]any{
		"an integer": 1, "a value that": 1, "float32": float32(1), "[3]int32": [3]int32{}, "[2]float64": [2]float64{}, fields: options{},
		"a buffers.Sampler": buffers.Sampler{}, "ocl.LocalMem(n)": ocl.LocalMem(4), "ocl.Null()": ocl.Null(),
		"[]float32": pixels, "[]float64": make([]float64, 4), "[]int32": make([]int32, 4), "[]uint8": make([]uint8, 4), "[]byte": make([]byte, 4),
		"[][3]float64": make([][3]float64, 4), "[][4]uint8": make([][4]uint8, 4), "[]" + fields: make([]options, 2),
		"a *buffers.Buffer[float32]": ot.Must(buffers.New[float32](dev, 4)), "a *buffers.Buffer[float64]": ot.Must(buffers.New[float64](dev, 4)),
		"a *buffers.Buffer[int32]": ot.Must(buffers.FromConverted[int32](dev, []int{1})), "a *buffers.Buffer[uint8]": ot.Must(buffers.New[uint8](dev, 4)),
		"a *buffers.Buffer[byte]": ot.Must(buffers.New[byte](dev, 4)), "a *buffers.Buffer[[4]uint8]": ot.Must(buffers.New[[4]uint8](dev, 4)),
		"a *buffers.Buffer[[4]float64]": ot.Must(buffers.New[[4]float64](dev, 4)), "use [4]float64 for": ot.Must(buffers.New[[4]float64](dev, 4)),
		"a *buffers.Buffer[" + paddedFields + "]": ot.Must(buffers.New[padded](dev, 1)), "add _ [12]byte before": ot.Must(buffers.New[padded](dev, 1)),
		"a linalg.Matrix[float32]": ot.Must(linalg.NewMatrix[float32](dev, 2, 2)), "a linalg.Matrix[float64]": ot.Must(linalg.NewMatrix[float64](dev, 2, 2)),
		"an image such as a *image.RGBA": image.NewRGBA(image.Rect(0, 0, 2, 2)),
		"buffers.Pixels(slice, width)":   buffers.Pixels(pixels, 8), "buffers.Pixels(slice, width, height)": buffers.Pixels(pixels, 4, 2),
		"buffers.Pixels(slice, width, height, ":                    buffers.Pixels(pixels, 2, 2, 2),
		"buffers.NewImage(dev, format, width)":                     ot.Must(buffers.NewImage(dev, rgba, 2)),
		"buffers.NewImage(dev, format, width, height)":             ot.Must(buffers.NewImage(dev, rgba, 2, 2)),
		"buffers.NewImage(dev, format, width, height, depth)":      ot.Must(buffers.NewImage(dev, rgba, 2, 2, 2)),
		"buffers.NewImageArray(dev, format, width, height, layers": ot.Must(buffers.NewImageArray(dev, rgba, 2, 2, 2)),
	}
}

// naturalValues are what a user may try, besides those that remedies name.
func naturalValues(dev *ocl.Device) []any {
	square := image.Rect(0, 0, 2, 2)
	return []any{
		nil, (*float32)(nil), true, 300, 1<<24 + 1, 1.0, 1e-60, "1", new(int32), &options{}, [3]int{}, &[3]int{}, r3.Vec{}, 1i,
		make([]int, 4), make([]bool, 4), make([]complex128, 4), make([]r3.Vec, 4), make([][5]float32, 4), new([2][2][4]float32), [4]float32{},
		[][]float32{make([]float32, 4), make([]float32, 4)}, [][][]float32{}, []string{"1"}, map[int]int{},
		mat.NewDense(2, 2, nil), mat.NewDiagDense(4, nil), mat.NewCDense(2, 2, nil).T(), buffers.Pixels(make([]float64, 4), 2, 2),
		image.NewYCbCr(square, image.YCbCrSubsampleRatio444), image.NewGray(square), image.NewRGBA64(square), []image.Image{image.NewRGBA(square), image.NewRGBA(square)},
		ot.Must(buffers.New[int](dev, 4)), ot.Must(buffers.New[r3.Vec](dev, 4)), ot.Must(buffers.New[options](dev, 1)), ot.Must(ot.Must(buffers.New[float32](dev, 9)).View(1, 9)),
	}
}

var (
	wrapperRemedy = regexp.MustCompile(`(wrap it in|drop) ocl\.(\w+)`)
	// These remedies change the program in ways that the test doesn't.
	otherRemedy = regexp.MustCompile(`^(widen the parameter|one of other pixels|use Start or Run|change one of them|make it \S+|give the fields in the same order|tag it .*)$`)
)

// followed returns the argument after a remedy.
func followed(w wrapped, remedy string, named map[string]any) (_ wrapped, ok bool) {
	if rest, ok := strings.CutPrefix(remedy, "drop the & and "); ok {
		w, _ = followed(w, "drop the &", named)
		return followed(w, rest, named)
	}
	if m := wrapperRemedy.FindStringSubmatch(remedy); m != nil && m[1] == "drop" {
		return wrapped{w.value, slices.DeleteFunc(slices.Clone(w.wrappers), func(name string) bool { return name == m[2] })}, true
	} else if m != nil {
		return wrapped{w.value, append(slices.Clone(w.wrappers), m[2])}, true
	}
	switch remedy {
	case "drop the &":
		return wrapped{reflect.ValueOf(w.value).Elem().Interface(), w.wrappers}, true
	case "a pointer to one value":
		return wrapped{reflect.New(reflect.TypeOf(w.value)).Interface(), w.wrappers}, true
	}
	for phrase, value := range named {
		if strings.HasPrefix(strings.TrimPrefix(remedy, "pass "), phrase) {
			return wrapped{value: value}, true
		}
	}
	return w, false
}

// remediesIn returns the alternatives with which a refusal ends.
func remediesIn(err error) []string {
	text := regexp.MustCompile(`; (_|dir) `).ReplaceAllString(err.Error(), ";\x00$1 ") // those within a struct type don't end a clause
	text = strings.ReplaceAll(text[strings.LastIndex(text, "; ")+2:], "\x00", " ")
	return strings.Split(text, ", or ")
}

func TestEveryRemedyWorks(t *testing.T) {
	ot.NotOnOclgrind(t, "too slow")
	dev, params := ot.Device(t), slices.Sorted(maps.Keys(remedyKernels))
	source := "typedef struct { int steps; float4 dir; } options;\n"
	for i, param := range params {
		source += fmt.Sprintf("__kernel void k%d(%s, __global int *other) { %s; }\n", i, param, remedyKernels[param])
	}
	p, named := ot.Must(ocl.Build(source, ocl.On(dev))), namedValues(dev)
	defer p.Close()
	values := append(naturalValues(dev), slices.Collect(maps.Values(named))...)
	other, worked, mended := ot.Must(buffers.New[int32](dev, 1)), 0, 0
	for i, param := range params {
		k := ot.Must(p.Kernel(fmt.Sprint("k", i)))
		for way, call := range map[string]func(...any) error{"Run": k.Run, "Enqueue": k.Enqueue} {
			if testing.Short() && way == "Run" { // it plans alike, and launches nothing
				call = func(args ...any) error { _, err := k.Explain(args...); return err }
			}
			try := func(w wrapped) error { return call(w.arg(), other, ocl.GlobalSize(1), ocl.LocalSize(1)) }
			for _, value := range values {
				for _, wrappers := range [][]string{nil, {"In"}, {"Out"}, {"Convert"}, {"In", "Out"}} {
					w := wrapped{value, wrappers}
					err := try(w)
					if err == nil || errors.Is(err, errors.ErrUnsupported) { // a format that the device lacks
						worked++
						continue
					}
					before := mended
					for _, remedy := range remediesIn(err) {
						if remedy == "pass pixels of float32" { // all the images that remedies name have those
							remedy = remediesIn(try(wrapped{value: "no image"}))[0]
						}
						changed, ok := followed(w, remedy, named)
						if !ok && otherRemedy.MatchString(remedy) {
							continue
						}
						if mended++; !ok {
							t.Errorf("%s of %s: the remedy %q isn't known: %v", way, param, remedy, err)
						} else if again := try(changed); again != nil {
							t.Errorf("%s of %s:\n%v\nand after %q:\n%v", way, param, err, remedy, again)
						}
					}
					if mended == before {
						t.Errorf("%s of %s gives no remedy to follow: %v", way, param, err)
					}
				}
			}
		}
		ot.Check(t, dev.Finish())
	}
	t.Logf("%d calls worked, and %d remedies were followed", worked, mended)
}
