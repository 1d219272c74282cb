// Jacobi solves Laplace's equation on a square, and checks it against the exact solution.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

const src = `
__kernel void relax(__global const double *u, __global double *next, int n) {
	size_t i = get_global_id(1) * n + get_global_id(0);
	next[i] = (u[i - 1] + u[i + 1] + u[i - n] + u[i + n]) / 4;
}

// Each work-group finds the largest change in its share of the grid.
__kernel void residual(__global const double *u, __global const double *v, int cells, __global double *largest, __local double *part) {
	size_t me = get_local_id(0);
	part[me] = 0;
	for (size_t i = get_global_id(0); i < cells; i += get_global_size(0)) part[me] = fmax(part[me], fabs(u[i] - v[i]));
	for (size_t s = get_local_size(0) / 2; s > 0; s /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (me < s) part[me] = fmax(part[me], part[me + s]);
	}
	if (me == 0) largest[get_group_id(0)] = part[0];
}`

func main() {
	var n int
	flag.IntVar(&n, "n", 66, "points along a side")
	flag.Parse()
	if n < 3 {
		log.Fatal("a side needs at least 3 points")
	}
	// x² − y² solves the discrete equation exactly. Only the border starts with it.
	exact, grid := make([]float64, n*n), make([]float64, n*n)
	for i := range exact {
		x, y := i%n, i/n
		exact[i] = float64(x*x-y*y) / float64(n*n)
		if min(x, y) == 0 || max(x, y) == n-1 {
			grid[i] = exact[i]
		}
	}
	steps, err := solve(grid, n)
	if err != nil {
		log.Fatal(err)
	}
	for i := range grid {
		if !(math.Abs(grid[i]-exact[i]) < 1e-6) {
			log.Fatalf("point %d is %v, not %v", i, grid[i], exact[i])
		}
	}
	fmt.Println("ok: the exact solution, after", steps, "steps")
}

func solve(grid []float64, n int) (steps int, err error) {
	dev, err := ocl.Default()
	if err != nil {
		return 0, err
	}
	fmt.Println("device:", dev.Info().Name)
	prog, err := ocl.Build(src)
	if err != nil {
		return 0, err
	}
	defer prog.Close()
	relax, err1 := prog.Kernel("relax")
	u, err2 := buffers.From(dev, grid)
	next, err3 := buffers.From(dev, grid)
	if err := errors.Join(err1, err2, err3); err != nil {
		return 0, err
	}
	defer u.Close()
	defer next.Close()

	const groups, group = 8, 64
	for largest := slices.Repeat([]float64{1}, groups); slices.Max(largest) > 1e-7/float64(n*n); steps += 100 {
		for range 100 {
			if err := relax.Enqueue(u, next, n, ocl.GlobalSize(n-2, n-2), ocl.GlobalOffset(1, 1)); err != nil {
				return 0, err
			}
			u, next = next, u
		}
		err := prog.Run("residual", u, next, n*n, ocl.Out(largest), ocl.LocalMem(group), ocl.LocalSize(group))
		if err != nil {
			return 0, err
		}
	}
	return steps, u.Read(grid)
}
