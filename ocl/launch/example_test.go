package launch_test

import (
	"fmt"

	"github.com/oclrun/oclrun/ocl/launch"
)

func ExampleGlobalOffset() {
	x := make([]int32, 5)
	err := launch.Run(`__kernel void mark(__global int *x) { x[get_global_id(0)] = 1; }`, x, launch.GlobalSize(2), launch.GlobalOffset(1))
	fmt.Println(x, err)
	// Output: [0 1 1 0 0] <nil>
}
