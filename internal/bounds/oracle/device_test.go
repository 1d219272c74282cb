package oracle

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/oclrun/oclrun/internal/bounds"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func TestMain(m *testing.M) { ocltest.Main(m) }

// The oracle is only as good as its idea of C, so a device must store exactly the bytes that a trace has.
func TestTracesAreWhatADeviceDoes(t *testing.T) {
	ocltest.NotInShort(t, "it compiles many kernels")
	ocltest.NotOnOclgrind(t, "the kernels' work-items store to the same places")
	dev := ocltest.Device(t)
	for seed, compared := *firstSeed, 0; compared < *kernelsOnDevice; seed++ {
		g := newGenerator(seed)
		l, c, trace := g.rightCall()
		if g.wildness == 0 || trace == nil { // the wild ones have more of C's rules in them
			continue
		}
		compared++
		program, err := ocl.Build(g.source, ocl.On(dev), ocl.Flags("-w"))
		ocltest.Check(t, err)
		args, memory := g.deviceArguments(l, c)
		ocltest.Check(t, program.Run("k", args...))
		ocltest.Check(t, program.Close())
		stored := trace.stored()
		for i, a := range g.arrays[:2] {
			for offset, b := range memory[i] {
				if want := stored[address{a, int64(offset)}]; (b != 0) != want {
					t.Fatalf("seed %d: byte %d of %s is %#x, but the trace says stored: %t\n%+v, %v\n%s", seed, offset, a.name, b, want, l, c, g.source)
				}
			}
		}
	}
}

// rightCall looks for a launch that is defined, stays in bounds and stores something. Without one the trace is nil.
func (g *generator) rightCall() (bounds.Launch, *call, *trace) {
	const size = 1 << 14
	for range 20 {
		l, c := g.launch(), &call{sizes: slices.Repeat([]int64{size}, len(g.arrays))}
		for i := range g.scalars {
			c.scalars = append(c.scalars, g.scalar(i, l))
		}
		if t := g.run(l, c); t.isComplete() && !c.overruns(t) && len(t.truncations) == 0 && len(t.stored()) > 0 {
			return l, c, t
		}
	}
	return bounds.Launch{}, nil, nil
}

// deviceArguments returns those of Run, and the bytes of each array.
func (k *kernel) deviceArguments(l bounds.Launch, c *call) (args []any, memory [][]byte) {
	for i, a := range k.arrays {
		values := make([]int64, c.sizes[i]/a.elemSize())
		for j := range values {
			if a.name == "data" {
				values[j] = datum(int64(j))
			}
		}
		slice, _, bytes := goValues[a.elem](values)
		if a.space == "__local" {
			slice = ocl.LocalMem(len(values))
		}
		args, memory = append(args, slice), append(memory, bytes)
	}
	for i, s := range k.scalars {
		_, scalar, _ := goValues[s.t](c.scalars[i : i+1])
		args = append(args, scalar)
	}
	return append(args, ocl.GlobalSize(l.Global[:l.Dims]...), ocl.LocalSize(l.Local[:l.Dims]...), ocl.GlobalOffset(l.Offset[:l.Dims]...)), memory
}

// goValues converts numbers to Go's type for a C type.
var goValues = map[ctype]func([]int64) (slice, first any, bytes []byte){
	tChar: converted[int8], tUchar: converted[uint8], tShort: converted[int16], tUshort: converted[uint16],
	tInt: converted[int32], tUint: converted[uint32], tLong: converted[int64], tUlong: converted[uint64],
}

func converted[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64](values []int64) (slice, first any, bytes []byte) {
	s := ocltest.Make(len(values), func(i int) T { return T(values[i]) })
	return s, s[0], unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), len(s)*int(unsafe.Sizeof(s[0])))
}
