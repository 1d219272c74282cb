package algo

import (
	"fmt"
	"math"
	"math/big"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// Sum returns the sum of x, which is 0 for no elements. Floats are added pairwise, and integers wrap around as Go's do.
func Sum[T Addend](x *buffers.Buffer[T]) (T, error) {
	return returning("Sum", func(p *T) error { return sum(at(p), input("x", x)) })
}

// SumInto is Sum with the result left in dst, which has one element. It doesn't wait.
func SumInto[T Addend](dst, x *buffers.Buffer[T]) error {
	return blame("SumInto", sum(into(dst), input("x", x)))
}

// Dot returns the sum of x[i]*y[i], as Sum would add them.
func Dot[T Number](x, y *buffers.Buffer[T]) (T, error) {
	return returning("Dot", func(p *T) error { return sum(at(p), input("x", x), input("y", y)) })
}

// DotInto is Dot with the result left in dst, which has one element. It doesn't wait.
func DotInto[T Number](dst, x, y *buffers.Buffer[T]) error {
	return blame("DotInto", sum(into(dst), input("x", x), input("y", y)))
}

// sum adds the elements of one array, or the products of two.
func sum(r result, factors ...*array) error {
	return with(r.after(factors...), func(c *call) error {
		x := factors[0]
		f := fold{n: x.n}
		for _, factor := range factors {
			if err := sameLength(factor, x); err != nil {
				return err
			}
			f.inputs = append(f.inputs, factor.arg)
		}
		n, isDot := x.number().unsigned(), len(factors) == 2
		var err error
		f.program, err = c.typedProgram(programKey{name: "sum", number: n, option: isDot}, func(s *source) (*program, error) {
			s.defineBool("DOT", isDot)
			s.file("sum.cl")
			return s.buildFold(n.sums().bytes())
		})
		if err != nil {
			return err
		}
		return c.fold(f, r)
	})
}

// typedProgram is program for one that computes with key.number. build gets a source that has been told so.
func (e *engine) typedProgram(key programKey, build func(*source) (*program, error)) (*program, error) {
	return e.program(key, func() (*program, error) {
		if err := e.canCompute(key.number); err != nil {
			return nil, err
		}
		s := e.newSource()
		s.numbers(key.number)
		return build(s)
	})
}

// Norm returns the Euclidean norm of x, which is 0 for no elements. It is right also where the squares would
// overflow or vanish. That of integers is rounded down, and is an error if T can't hold it.
func Norm[T Number](x *buffers.Buffer[T]) (T, error) {
	return returning("Norm", func(p *T) error {
		a := input("x", x)
		if a.err != nil || a.number().isFloat() {
			return norm(at(p), a)
		}
		var squares [2]uint64
		if err := norm(at(&squares), a); err != nil {
			return err
		}
		root, err := integerRoot(squares, a.number())
		*p = T(root)
		return err
	})
}

// NormInto is Norm with the result left in dst, which has one element. It doesn't wait.
func NormInto[T Float](dst, x *buffers.Buffer[T]) error {
	return blame("NormInto", norm(into(dst), input("x", x)))
}

func norm(r result, x *array) error {
	return with(r.after(x), func(c *call) error {
		n := x.number()
		p, err := c.typedProgram(programKey{name: "norm", number: n}, func(s *source) (*program, error) {
			s.file("norm.cl")
			return s.buildFold(c.sizeOfSquares(n))
		})
		if err != nil {
			return err
		}
		return c.fold(fold{program: p, n: x.n, inputs: []any{x.arg}}, r)
	})
}

// sizeOfSquares returns that of kernels/norm.cl's T.
func (e *engine) sizeOfSquares(n number) int {
	switch {
	case !n.isFloat():
		return 16
	case n.Size < e.wide().Size:
		return e.wide().Size
	}
	return 4 * n.Size
}

// integerRoot returns the root of a sum of 128 bits, low word first, which has stopped at the largest if it overflowed.
func integerRoot(squares [2]uint64, n number) (uint64, error) {
	root := new(big.Int).SetUint64(squares[1])
	root.Lsh(root, 64).Add(root, new(big.Int).SetUint64(squares[0])).Sqrt(root)
	if squares[1] == math.MaxUint64 || root.BitLen() > 8*n.Size-boolToInt(n.Kind == sig.Int) {
		return 0, fmt.Errorf("the norm is at least %v, which %v can't hold; use a wider type", root, n.Num)
	}
	return root.Uint64(), nil
}
