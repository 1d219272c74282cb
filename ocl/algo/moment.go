package algo

import "github.com/oclrun/oclrun/ocl/buffers"

// Mean returns the mean of x. It is worked out in float64, or in float32 on a device without that.
// With no elements the error wraps ErrEmpty.
func Mean[T Number](x *buffers.Buffer[T]) (float64, error) {
	return returning("Mean", func(p *float64) error { return returnMoment(p, input("x", x), (*call).mean) })
}

// MeanInto is Mean with the result left in dst, which has one element. It doesn't wait.
func MeanInto[R ~float32 | ~float64, T Number](dst *buffers.Buffer[R], x *buffers.Buffer[T]) error {
	return blame("MeanInto", leaveMoment(into(dst), input("x", x), (*call).mean))
}

// Variance returns the unbiased variance of x, with n-1 as its divisor, as gonum's stat.Variance does. It is worked
// out as Mean is, from the deviations. With fewer than two elements the error wraps ErrEmpty.
func Variance[T Number](x *buffers.Buffer[T]) (float64, error) {
	return returning("Variance", func(p *float64) error { return returnMoment(p, input("x", x), (*call).variance) })
}

// VarianceInto is Variance with the result left in dst, which has one element. It doesn't wait.
func VarianceInto[R ~float32 | ~float64, T Number](dst *buffers.Buffer[R], x *buffers.Buffer[T]) error {
	return blame("VarianceInto", leaveMoment(into(dst), input("x", x), (*call).variance))
}

// A moment stores a statistic of x in r, as a float of the given type.
type moment func(c *call, r result, as number, x *array) error

func returnMoment(p *float64, x *array, m moment) error {
	return reserving([]*array{x}, func(c *call) error {
		if c.wide() == float64s {
			return m(c, at(p), float64s, x)
		}
		var narrow float32
		err := m(c, at(&narrow), float32s, x)
		*p = float64(narrow)
		return err
	})
}

func leaveMoment(r result, x *array, m moment) error {
	return reserving(r.after(x), func(c *call) error {
		if err := c.canCompute(r.buffer.number()); err != nil {
			return err
		}
		return m(c, r, r.buffer.number(), x)
	})
}

func (c *call) mean(r result, as number, x *array) error {
	if err := atLeast(1, x); err != nil {
		return err
	}
	return c.foldMoment(r, as, x, x.arg)
}

func (c *call) variance(r result, as number, x *array) error {
	if err := atLeast(2, x); err != nil {
		return err
	}
	mean, err := c.scratch(c.wide().Size)
	if err != nil {
		return err
	}
	if err := c.mean(result{arg: mean}, c.wide(), x); err != nil {
		return err
	}
	return c.foldMoment(r, as, x, x.arg, mean)
}

// foldMoment runs kernels/moment.cl. With a second input, the mean, that gives the variance.
func (c *call) foldMoment(r result, as number, x *array, inputs ...any) error {
	isVariance := len(inputs) == 2
	p, err := c.typedProgram(programKey{name: "moment", number: x.number(), other: as, option: isVariance}, func(s *source) (*program, error) {
		s.defineBool("VARIANCE", isVariance)
		s.define("STATISTIC", as.name())
		s.file("moment.cl")
		return s.buildFold(len(inputs) * c.wide().Size)
	})
	if err != nil {
		return err
	}
	return c.fold(fold{program: p, n: x.n, inputs: inputs, params: []any{x.n}}, r)
}
