package cluster_test

import (
	"fmt"
	"log"

	"github.com/oclrun/oclrun/ocl/cluster"
)

func ExampleHalo() {
	const smooth = `__kernel void smooth(__global const int *in, __global int *out) {
		size_t i = get_global_id(0);
		out[i] = in[i] + in[i + 1] + in[i + 2];
	}`
	g, err := cluster.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer g.Close()

	in, out := []int32{0, 1, 2, 3, 4, 0}, make([]int32, 4)
	err = g.Run(smooth, cluster.Halo(in, 1), cluster.Split(out))
	fmt.Println(out, err)
	// Output: [3 6 9 7] <nil>
}
