//go:build ignore

// This peer runs vecmul on the same Go slices by oclrun, and by C's USE_HOST_PTR style through cgo.
// It speaks as peer.c does. Only bench builds it, so the module needs no cgo.
package main

/*
#cgo LDFLAGS: -lOpenCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;
static cl_int status;

static void check(cl_int code) {
	if (code == CL_SUCCESS) return;
	fprintf(stderr, "cgo.go: OpenCL error %d\n", code);
	exit(1);
}

static void prepare(uintptr_t handle, const char *source) {
	cl_device_id device = (cl_device_id)handle;
	context = clCreateContext(NULL, 1, &device, NULL, NULL, &status), check(status);
	queue = clCreateCommandQueue(context, device, 0, &status), check(status);
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
	check(status);
	check(clBuildProgram(program, 1, &device, "", NULL, NULL));
	kernel = clCreateKernel(program, "mul", &status), check(status);
}

// The whole step is one call, so Go crosses to C only once.
static void hostptr(float *a, float *b, float *c, size_t n) {
	float *host[3] = {a, b, c};
	cl_mem m[3];
	for (int i = 0; i < 3; i++) {
		cl_mem_flags access = i < 2 ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
		m[i] = clCreateBuffer(context, CL_MEM_USE_HOST_PTR | access, 4 * n, host[i], &status), check(status);
		check(clSetKernelArg(kernel, i, sizeof(cl_mem), &m[i]));
	}
	check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL));
	void *p = clEnqueueMapBuffer(queue, m[2], CL_TRUE, CL_MAP_READ, 0, 4 * n, 0, NULL, NULL, &status);
	check(status);
	check(clEnqueueUnmapMemObject(queue, m[2], p, 0, NULL, NULL));
	check(clFinish(queue));
	for (int i = 0; i < 3; i++) check(clReleaseMemObject(m[i]));
}
*/
import "C"

import (
	"fmt"
	"log"
	"time"

	"github.com/oclrun/oclrun/ocl"
)

const source = `__kernel void mul(__global const float *a, __global const float *b, __global float *c) {
	size_t i = get_global_id(0);
	c[i] = a[i] * b[i];
}`

type vectors struct{ a, b, c []float32 }

func newVectors(n int) *vectors {
	v := &vectors{make([]float32, n), make([]float32, n), make([]float32, n)}
	for i := range n {
		v.a[i], v.b[i] = float32(i%1000+1), float32(i%1001+1)
	}
	return v
}

var styles = map[string]func(*vectors){
	"oclrun": func(v *vectors) {
		if err := ocl.Run(source, v.a, v.b, v.c); err != nil {
			log.Fatal(err)
		}
	},
	"hostptr": func(v *vectors) {
		C.hostptr((*C.float)(&v.a[0]), (*C.float)(&v.b[0]), (*C.float)(&v.c[0]), C.size_t(len(v.c)))
	},
}

// answer returns the seconds for one repeat, or "wrong".
func (v *vectors) answer(step func(*vectors), repeats int) string {
	step(v) // off the clock, as for every entrant
	clear(v.c)
	start := time.Now()
	for range repeats {
		step(v)
	}
	took := time.Since(start)
	for i := range v.c {
		if v.c[i] != v.a[i]*v.b[i] {
			return "wrong"
		}
	}
	return fmt.Sprint(took.Seconds() / float64(repeats))
}

func main() {
	log.SetFlags(0)
	dev, err := ocl.Default()
	if err != nil {
		log.Fatal(err)
	}
	C.prepare(C.uintptr_t(dev.Handles().Device), C.CString(source))
	v := newVectors(0)
	for {
		var work string
		var n, repeats int
		if _, err := fmt.Scan(&work, &n, &repeats); err != nil {
			return
		}
		if len(v.c) != n {
			v = newVectors(n)
		}
		fmt.Println(v.answer(styles[work], repeats))
	}
}
