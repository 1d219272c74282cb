package buffers_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

func Example() {
	dev, err := ocl.Default()
	if err != nil {
		log.Fatal(err)
	}
	b, err := buffers.New[int32](dev, 4)
	if err != nil {
		log.Fatal(err)
	}
	defer b.Close()

	got := make([]int32, b.Len())
	err = errors.Join(
		b.WriteAt([]int32{5, 6}, 1),
		ocl.Run(`__kernel void inc(__global int *x) { x[get_global_id(0)]++; }`, b),
		b.Read(got))
	fmt.Println(got, err)
	// Output: [1 6 7 1] <nil>
}
