package algo

import "github.com/oclrun/oclrun/ocl/buffers"

// Uniform fills dst with random numbers in [0, 1), or, if T is an integer, in all of T's range.
//
// Element i depends only on the seed, T and i, so it is the same on every device and at every length. Different
// seeds give independent numbers, even neighbouring ones. They are not for cryptography.
func Uniform[T Number](dst *buffers.Buffer[T], seed uint64) error {
	return blame("Uniform", fillRandom(output("dst", dst), seed, false))
}

// Normal fills dst with standard normal numbers. They are made from the bits that Uniform uses for the same seed,
// but their last bits may differ between devices.
func Normal[T Float](dst *buffers.Buffer[T], seed uint64) error {
	return blame("Normal", fillRandom(output("dst", dst), seed, true))
}

func fillRandom(dst *array, seed uint64, normal bool) error {
	return with([]*array{dst}, func(c *call) error {
		n := dst.number().unsigned()
		p, err := c.typedProgram(programKey{name: "random", number: n, option: normal}, func(s *source) (*program, error) {
			s.defineBool("NORMAL", normal)
			s.defineBool("SERIAL", c.serial)
			s.file("random.cl")
			return s.build(tiling{1, 1}, 0)
		})
		if err != nil {
			return err
		}
		perDraw := 16 / max(n.Size, 4)
		if err := c.enqueueEach(p, "fill", dst.n/perDraw, dst.arg, dst.n/perDraw, seed); err != nil || dst.n%perDraw == 0 {
			return err
		}
		return p.enqueue("fill_end", 1, dst.arg, dst.n, seed)
	})
}
