package algo_test

import (
	"fmt"
	"log"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/algo"
	"github.com/oclrun/oclrun/ocl/buffers"
)

func ExampleMap() {
	x, y := []float32{1, 2, 3}, []float32{10, 20, 30}
	if err := algo.Map("y = a*x + y", algo.Vars{"a": 2.5, "x": x, "y": y}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(y)
	// Output: [12.5 25 37.5]
}

func ExampleReduce() {
	x, y := []float32{1, 2, 3}, []float32{1, 5, 2}
	distance, err := algo.Reduce("fabs(x - y)", "fmax(a, b)", float32(0), algo.Vars{"x": x, "y": y})
	fmt.Println(distance, err)
	// Output: 3 <nil>
}

func ExampleSort() {
	dev, err := ocl.Default()
	if err != nil {
		log.Fatal(err)
	}
	data := []float32{3, -1, 2}
	x, err := buffers.From(dev, data)
	if err != nil {
		log.Fatal(err)
	}
	defer x.Close()
	if err := algo.Sort(x); err != nil {
		log.Fatal(err)
	}
	err = x.Read(data) // this waits
	fmt.Println(data, err)
	// Output: [-1 2 3] <nil>
}
