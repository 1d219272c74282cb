package algo

import (
	"embed"
	"fmt"
	"math/bits"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/ocl"
)

//go:embed kernels
var kernels embed.FS

// A source is a program's text in the making: generated lines, and files of the folder kernels.
type source struct {
	*engine
	text strings.Builder
	opts []ocl.BuildOption
}

// generated is the file name that messages give for generated lines.
const generated = "<algo>"

func (e *engine) newSource() *source {
	s := &source{engine: e}
	s.line("#line 1 %q", generated)
	if e.dev.Info.Double {
		s.line("#pragma OPENCL EXTENSION cl_khr_fp64 : enable")
	}
	return s
}

func (s *source) line(format string, args ...any) { fmt.Fprintf(&s.text, format+"\n", args...) }

// define defines a macro, in place of any that a user or a library has under its name.
func (s *source) define(name, text string) {
	bare, _, _ := strings.Cut(name, "(")
	s.line("#undef %s\n#define %s %s", bare, name, text)
}

func (s *source) defineInt(name string, n int) { s.define(name, fmt.Sprint(n)) }

func (s *source) defineBool(name string, b bool) { s.defineInt(name, boolToInt(b)) }

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// file appends a file of the folder kernels.
func (s *source) file(name string) {
	text, err := kernels.ReadFile("kernels/" + name)
	if err != nil {
		panic(err) // the names are this package's own
	}
	s.line("#line 1 %q\n%s\n#line 1 %q", "algo/"+name, text, generated)
}

// suitedFile appends the version of a file that suits the device.
func (s *source) suitedFile(name string) {
	if s.serial {
		s.file("serial/" + name)
	} else {
		s.file("group/" + name)
	}
}

// withoutParams says that the functions need no further arguments, unless a later file defines some.
func (s *source) withoutParams() { s.line("#ifndef PARAMS\n#define PARAMS\n#define ARGS\n#endif") }

// numbers says what the arrays hold.
func (s *source) numbers(n number) {
	s.define("ELEMENT", n.name())
	s.define("BITS", "u"+integerNames[n.Size])
	s.defineInt("SIZE", n.Size)
	s.defineBool("IS_FLOAT", n.isFloat())
	s.defineBool("IS_SIGNED", n.Kind == sig.Int)
	s.defineBool("IS_HALF", n.isHalf())
	s.defineBool("IS_COMPLEX", n.complex)
	s.defineBool("HAS_DOUBLE", s.dev.Info.Double)
	s.file("number.cl")
}

// cargo says what is moved.
func (s *source) cargo(c cargo) {
	s.define("CARGO_UNIT", "u"+integerNames[c.unit])
	s.defineInt("CARGO_UNITS", c.units)
	s.defineInt("CARGO_SIZE", c.bytes())
	s.file("cargo.cl")
}

// tiles appends what the kernels that take tiles share.
func (s *source) tiles(t tiling) {
	s.withoutParams()
	if s.serial {
		s.defineInt("BLOCK", s.block)
		s.defineBool("PREFETCHES", s.prefetches)
	} else {
		s.defineInt("GROUP", t.group)
		s.defineInt("ITEMS", t.tile/t.group)
		s.defineInt("RADIX_BITS", bits.Len(uint(t.group/boardLevels))-1)
		s.defineInt("PTX", s.ptx)
	}
	s.suitedFile("tile.cl")
}

// build builds the source, for kernels of a tiling whose totals have a size.
func (s *source) build(t tiling, size int) (*program, error) {
	p, err := ocl.Build(s.text.String(), append(s.opts, ocl.On((*ocl.Device)(s.handle)))...)
	if err != nil {
		return nil, err
	}
	return &program{p, t, size}, nil
}
