package program_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/oclrun/oclrun/ocl/program"
)

func ExampleInspect() {
	p, err := program.Build(`__kernel void fill(__global T *x, T v) { x[get_global_id(0)] = v; }`, program.Define("T", "float4"))
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()
	var bundle bytes.Buffer
	if err := p.Export(&bundle); err != nil {
		log.Fatal(err)
	}

	contents, err := program.Inspect(&bundle)
	if err != nil {
		log.Fatal(err)
	}
	k := contents.Binaries[0].Kernels[0]
	fmt.Println(k.Name, k.Params, contents.HasSource)
	// Output: fill [__global float4* float4] false
}
