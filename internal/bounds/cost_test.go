package bounds_test

import (
	"fmt"
	"testing"

	"github.com/oclrun/oclrun/internal/bounds"
)

var costed = []struct{ name, body string }{{"Stencil", stencil}, {"Product", matrixProduct}}

// newCalls returns more calls than a checker remembers, for matrices of about n by n.
func newCalls(n int) (args [16][]bounds.Arg, launches [16]bounds.Launch) {
	for i := range args {
		args[i], launches[i] = call{n * n, n * n, n, n - i}.args(), over(n, n-i)
	}
	return args, launches
}

func TestAWarmCheckerAllocatesNothing(t *testing.T) {
	for _, body := range []string{stencil, matrixProduct, "a[y * w + x + 1] = b[x % 7];", "a[y * w + x] = 0;", "if (x % 3) a[x] = 0; b[x / 2] = 0;"} {
		c := checkerOf(t, body)
		args, launches := newCalls(64)
		var stored []bounds.Lattice
		allocations := testing.AllocsPerRun(3, func() { // which warms up first
			for i, l := range launches {
				c.Bind(args[i])
				c.Size(bounds.SizeRequest{Spread: 1024})
				c.Check(l)
				c.CanPad(l, [3]int{60, 40, 1})
				stored = c.Stored(stored[:0], l, 0)
				c.BindValues()
			}
		})
		if allocations != 0 {
			t.Errorf("%v allocations for %s", allocations, body)
		}
	}
}

// BenchmarkNewCheck has scalars that the checker hasn't seen lately. The matrices' size must make no difference.
func BenchmarkNewCheck(b *testing.B) {
	for _, kernel := range costed {
		for _, n := range []int{32, 32768} {
			b.Run(fmt.Sprint(kernel.name, "/", n), func(b *testing.B) {
				c := checkerOf(b, kernel.body)
				args, launches := newCalls(n)
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					c.Bind(args[i%len(args)])
					if r := c.Check(launches[i%len(args)]); !r.Args[0].Proved || !r.Args[1].Proved {
						b.Fatalf("%+v", r)
					}
				}
			})
		}
	}
}

func BenchmarkNewSize(b *testing.B) {
	for _, kernel := range costed {
		b.Run(kernel.name, func(b *testing.B) {
			c := checkerOf(b, kernel.body)
			args, _ := newCalls(1024)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				c.Bind(args[i%len(args)])
				if s := c.Size(bounds.SizeRequest{}); s.Rule != bounds.ByGuards {
					b.Fatalf("%+v", s)
				}
			}
		})
	}
}

func BenchmarkRepeatedCheck(b *testing.B) {
	for _, kernel := range costed {
		b.Run(kernel.name, func(b *testing.B) {
			c := checkerOf(b, kernel.body)
			args, launches := newCalls(1024)
			b.ReportAllocs()
			for b.Loop() {
				c.Bind(args[0])
				c.Check(launches[0])
			}
		})
	}
}
