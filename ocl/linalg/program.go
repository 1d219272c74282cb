package linalg

import (
	"embed"
	"slices"

	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/ocl"
)

//go:embed kernels/*.cl
var kernels embed.FS

func (e *engine[T]) program(f *family) (*ocl.Program, error) {
	return e.programs.Get(f, e.build)
}

func (e *engine[T]) build(f *family) (*ocl.Program, error) {
	opts := []ocl.BuildOption{
		ocl.On((*ocl.Device)(e.dev)), ocl.Define("DOUBLE", sizeOf[T]() == 8), ocl.Define("GROUP", f.group),
		ocl.Define("TILE_ROWS", f.rows), ocl.Define("TILE_COLS", f.cols), ocl.Define("DEPTH", f.depth),
	}
	for _, d := range f.defines {
		opts = append(opts, ocl.Define(d.name, d.value))
	}
	return ocl.BuildFS(kernels, "kernels/"+f.file, opts...)
}

// trusted spares a launch the proof of its bounds, which would be most of a factorization's time on a GPU.
var trusted any = ocl.LaunchOption(plan.Trusted())

// launch enqueues work-groups of one of f's kernels. Each kernel has one local
// size, since PoCL compiles again for every other.
func (e *engine[T]) launch(f *family, name string, groups, size int, args ...[]any) error {
	p, err := e.program(f)
	if err != nil {
		return err
	}
	k, err := p.Kernel(name)
	if err != nil {
		return err
	}
	return k.Enqueue(append(slices.Concat(args...), ocl.GlobalSize(groups*size), ocl.LocalSize(size), trusted)...)
}
