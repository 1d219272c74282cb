package tune_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/tune"
)

func ExampleSearch() {
	const source = `__kernel void twice(__global float *x) {
		for (int j = 0; j < EACH; j++) x[get_global_id(0) * EACH + j] *= 2;
	}`
	x, want := slices.Repeat([]float32{1}, 1024), slices.Repeat([]float32{2}, 1024)
	outcome, err := tune.Search(context.Background(), tune.Space{
		Name:     "twice 1024",
		Variants: []tune.Variant{{Name: "loop", Source: source}},
		Defines:  map[string][]int{"EACH": {3, 4}}, // 3 leaves an element out
		Args:     func(c tune.Candidate) []any { return []any{x, ocl.GlobalSize(len(x) / c.Defines["EACH"])} },
		Check:    func() error { return tune.Near(x, want, tune.Tolerance{}) },
		Measure:  tune.Options{Time: 10 * time.Millisecond},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(outcome.Trials[0].Error)
	fmt.Println(outcome.Best.Candidate, x[0])
	// Output:
	// element 1023 is 1, not 2 (the tolerance is 0.0001 relative, 0.0002 absolute)
	// loop EACH=4 1
}
