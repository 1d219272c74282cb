package ocl_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

const axpy = `__kernel void axpy(float a, __global const float *x, __global float *y) {
	size_t i = get_global_id(0);
	y[i] += a * x[i];
}`

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleRun() {
	x, y := []float32{1, 2, 3}, []float32{10, 20, 30}
	check(ocl.Run(axpy, 2, x, y))
	fmt.Println(y)
	// Output: [12 24 36]
}

func ExampleArgError() {
	err := ocl.Run(axpy, 2, []float64{1}, []float32{1})
	if e, ok := errors.AsType[*ocl.ArgError](err); ok {
		fmt.Println(e.Index, e.Param)
	}
	fmt.Println(err)
	// Output:
	// 1 x
	// ocl: axpy: argument 2 (x): kernel wants __global const float*, got []float64; pass []float32, or wrap it in ocl.Convert
}

func ExampleConvert() {
	m := mat.NewDense(2, 2, []float64{1, 2, 3, 4})
	check(ocl.Run(axpy, 10, ocl.Convert(m.ColView(0)), ocl.Convert(m.ColView(1))))
	fmt.Println(m.RawMatrix().Data)
	// Output: [1 12 3 34]
}

func ExampleOut() {
	const histogram = `__kernel void histogram(__global const uchar *data, __global int *bins) {
		atomic_inc(&bins[data[get_global_id(0)] % BINS]);
	}`
	bins := []int32{9, 9, 9}
	check(ocl.Run(histogram, []byte{0, 2, 2, 5}, ocl.Out(bins), ocl.Define("BINS", len(bins))))
	fmt.Println(bins)
	// Output: [1 0 3]
}

func ExampleLocalMem() {
	const reverse = `__kernel void reverse(__global int *x, __local int *group) {
		group[get_local_id(0)] = x[get_global_id(0)];
		barrier(CLK_LOCAL_MEM_FENCE);
		x[get_global_id(0)] = group[get_local_size(0) - 1 - get_local_id(0)];
	}`
	x := []int32{1, 2, 3, 4, 5, 6}
	check(ocl.Run(reverse, x, ocl.LocalMem(3), ocl.LocalSize(3)))
	fmt.Println(x)
	// Output: [3 2 1 6 5 4]
}

func ExampleRun_image() {
	const invert = `__kernel void invert(__read_only image2d_t in, __write_only image2d_t out, sampler_t s) {
		int2 at = (int2)(get_global_id(0), get_global_id(1));
		write_imagef(out, at, 1 - read_imagef(in, s, at));
	}`
	in, out := image.NewGray(image.Rect(0, 0, 2, 1)), image.NewGray(image.Rect(0, 0, 2, 1))
	in.Pix[1] = 200
	check(ocl.Run(invert, in, out, buffers.Sampler{}))
	fmt.Printf("%d\n", out.Pix)
	// Output: [255 55]
}

func ExampleKernel_enqueue() {
	dev, err := ocl.Default()
	check(err)
	prog, err := ocl.Build(axpy)
	check(err)
	defer prog.Close()
	k, err := prog.Kernel("axpy")
	check(err)
	x, err := buffers.From(dev, []float32{1, 3})
	check(err)
	defer x.Close()

	for range 10 {
		check(k.Enqueue(1, x, x))
	}
	result := make([]float32, x.Len())
	check(x.Read(result))
	fmt.Println(result)
	// Output: [1024 3072]
}

func ExampleKernel_explain() {
	prog, err := ocl.Build(axpy)
	check(err)
	defer prog.Close()
	k, err := prog.Kernel("axpy")
	check(err)

	x, y := make([]float32, 1000), make([]float32, 1000)
	plan, err := k.Explain(2, x, y)
	check(err)
	fmt.Println(plan.Global) // printing plan itself gives a table, with the device's local size and routes
	for _, a := range plan.Arrays {
		fmt.Println(a.Param, a.Proved, a.Low, a.High)
	}

	_, err = k.Explain(2, x, y[:999])
	fmt.Println(err)
	// Output:
	// [1000]
	// x true 0 1000
	// y true 0 1000
	// ocl: axpy: argument 3 (y): kernel wants __global float*, got []float32; it has 999 elements, but x has 1000, and both are indexed by id; make them equal, or pass ocl.GlobalSize(n)
}

func ExampleAfter() {
	prog, err := ocl.Build(axpy)
	check(err)
	defer prog.Close()
	k, err := prog.Kernel("axpy")
	check(err)

	x, y, z := []float32{1}, []float32{0}, []float32{0}
	first, err := k.Start(2, x, y)
	check(err)
	second, err := k.Start(3, y, z, ocl.After(first))
	check(err)
	check(second.Wait(context.Background()))
	fmt.Println(z)
	// Output: [6]
}

func ExampleLoad() {
	prog, err := ocl.Build(axpy)
	check(err)
	var bundle bytes.Buffer
	check(prog.Export(&bundle))

	loaded, err := ocl.Load(&bundle)
	check(err)
	y := []float32{1}
	check(loaded.Run("axpy", 2, y, y))
	fmt.Println(y)
	// Output: [3]
}

func ExampleLink() {
	lib, err := ocl.Compile(`int cube(int x) { return x * x * x; }`)
	check(err)
	defer lib.Close()
	var x int32 = 3
	check(ocl.Run(`__kernel void k(__global int *x) { *x = cube(*x); }`, &x, ocl.Link(lib)))
	fmt.Println(x)
	// Output: 27
}
