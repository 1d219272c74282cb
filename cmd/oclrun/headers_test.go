package main

import (
	"strings"
	"testing"
)

const withHeaders = `#include <oclrun/atomic.h>
#include <oclrun/complex.h>
#include <oclrun/group.h>
#include <oclrun/random.h>
kernel void count(global float *total) {
	local float scratch[4];
	float one = oclrun_cabs((float2)(0, oclrun_uniform_float4(1, 0, get_global_id(0)).x < 1));
	oclrun_atomic_add_float(total, oclrun_group_sum_float(one, scratch));
}
`

func TestCommandsKnowTheShippedHeaders(t *testing.T) {
	f := newModule(t, map[string]string{"k.cl": withHeaders, "main.go": `package main

import "github.com/oclrun/oclrun/ocl"

func main() {
	program, err := BuildK()
	if err != nil {
		panic(err)
	}
	total := []float32{0}
	if err := KCount(program, total, ocl.GlobalSize(8), ocl.LocalSize(4)); err != nil {
		panic(err)
	}
	println("total", int(total[0]))
}
`})
	f.with(noDriver).oclrun(0, "sig k.cl", "count", "total")
	f.oclrun(0, "check k.cl")
	f.oclrun(0, "build k.cl -o k.bundle")
	f.with(noDriver).oclrun(0, "gen k.cl")
	if strings.Contains(f.read("k_ocl.go"), "0xD2511F53") {
		t.Error("the generated code holds a copy of a shipped header")
	}
	f.exec("go", 0, "run .", "total 32")
}
