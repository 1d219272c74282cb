package sigparse_test

import (
	"fmt"
	"log"

	"github.com/oclrun/oclrun/ocl/sigparse"
)

func ExampleParse() {
	kernels, err := sigparse.Parse(`
		typedef struct { char tag; REAL3 pos; } particle;

		__kernel void height(__global const particle *p, __global float *out) {
			size_t i = get_global_id(0);
			out[i] = p[i].pos.z;
		}`, sigparse.Config{Defines: map[string]string{"REAL3": "float3"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range kernels[0].Params {
		fmt.Printf("%s %s: %d bytes each, by id %v, overwritten %v\n", p, p.Name, p.Type.Elem.Size, p.Use.ByID, p.Use.Overwritten)
	}
	// Output:
	// __global const particle* p: 32 bytes each, by id true, overwritten false
	// __global float* out: 4 bytes each, by id true, overwritten true
}

func ExampleParseInterface() {
	lib, err := sigparse.ParseInterface(`
		#define WIDTH 640
		static int square(int x) { return x * x; }
		int row(int scale) { return get_global_id(1) * square(scale); }`, sigparse.Config{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(lib.Header)
	fmt.Println(lib.Funcs["row"].Dims)
	// Output:
	// extern int row(int scale);
	// #define WIDTH 640
	// [false true false]
}
