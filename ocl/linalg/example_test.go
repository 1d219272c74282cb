package linalg_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
	"github.com/oclrun/oclrun/ocl/linalg"
)

func ExampleMul() {
	a := mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6})
	var c mat.Dense
	if err := linalg.Mul(&c, a, a.T()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(mat.Formatted(&c))
	// Output:
	// ⎡14  32⎤
	// ⎣32  77⎦
}

func ExampleMul32() {
	a := blas32.General{Rows: 2, Cols: 2, Stride: 2, Data: []float32{1, 2, 3, 4}}
	if err := linalg.Mul32(a, a, a); err != nil {
		log.Fatal(err)
	}
	fmt.Println(a.Data)
	// Output: [7 10 15 22]
}

// Squaring a matrix three times, with no transfer and no wait in between.
func ExampleMulBuffers() {
	dev, err := ocl.Default()
	if err != nil {
		log.Fatal(err)
	}
	data, err := buffers.From(dev, []float32{1, 1, 1, 0, 0, 0, 0, 0})
	if err != nil {
		log.Fatal(err)
	}
	defer data.Close()

	x := linalg.Matrix[float32]{Data: data, Rows: 2, Cols: 2}
	y := linalg.Matrix[float32]{Data: data, Rows: 2, Cols: 2, Offset: 4}
	for range 3 {
		if err := linalg.MulBuffers(y, x, x); err != nil {
			log.Fatal(err)
		}
		x, y = y, x
	}
	power := make([]float32, 4)
	if err := data.ReadAt(power, x.Offset); err != nil {
		log.Fatal(err)
	}
	fmt.Println(power)
	// Output: [34 21 21 13]
}
