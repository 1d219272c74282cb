package layout

import (
	"errors"
	"math"
	"math/bits"
	"reflect"
	"strconv"
	"unsafe"

	"github.com/x448/float16"

	"github.com/oclrun/oclrun/internal/clc/sig"
)

// Num is a scalar type on either side. The zero value is no number.
type Num struct {
	Kind sig.Kind // Int, Uint, Float or Bool
	Size int
}

var halfType = reflect.TypeFor[float16.Float16]()

// GoNum returns the scalar type of t, if it is one.
func GoNum(t reflect.Type) Num {
	switch k := t.Kind(); {
	case t == halfType, k == reflect.Float32, k == reflect.Float64:
		return Num{sig.Float, int(t.Size())}
	case k >= reflect.Int && k <= reflect.Int64:
		return Num{sig.Int, int(t.Size())}
	case k >= reflect.Uint && k <= reflect.Uintptr:
		return Num{sig.Uint, int(t.Size())}
	case k == reflect.Bool:
		return Num{sig.Bool, 1}
	}
	return Num{}
}

// DeviceNum returns the scalar type of t, if it is one.
func DeviceNum(t *sig.Type) Num {
	switch t.Kind {
	case sig.Int, sig.Uint, sig.Float, sig.Bool:
		return Num{t.Kind, t.Size}
	case sig.SizeT:
		if t.Name == "ptrdiff_t" || t.Name == "intptr_t" {
			return Num{sig.Int, t.Size}
		}
		return Num{sig.Uint, t.Size}
	}
	return Num{}
}

// IsNumber reports whether n is not the zero value.
func (n Num) IsNumber() bool { return n != Num{} }

// String returns the Go type's name.
func (n Num) String() string {
	switch {
	case n.Kind == sig.Bool:
		return "bool"
	case n == Num{sig.Float, 2}:
		return "float16.Float16"
	}
	return n.Kind.String() + strconv.Itoa(8*n.Size)
}

// holds reports whether every value of m converts to n without an error.
func (n Num) holds(m Num) bool {
	switch n.Kind {
	case m.Kind:
		return n.Size >= m.Size
	case sig.Float:
		return n.Size >= 4 || m.Size == 1
	}
	return n.Kind == sig.Int && m.Kind == sig.Uint && n.Size > m.Size
}

// value is any number: a float, or an integer as sign and magnitude.
type value struct {
	isFloat, negative bool
	magnitude         uint64
	float             float64
}

func (v value) String() string {
	switch {
	case v.isFloat:
		return strconv.FormatFloat(v.float, 'g', -1, 64)
	case v.negative:
		return "-" + strconv.FormatUint(v.magnitude, 10)
	}
	return strconv.FormatUint(v.magnitude, 10)
}

func loadBits(p unsafe.Pointer, size int) uint64 {
	switch size {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	}
	return *(*uint64)(p)
}

func storeBits(p unsafe.Pointer, size int, b uint64) {
	switch size {
	case 1:
		*(*uint8)(p) = uint8(b)
	case 2:
		*(*uint16)(p) = uint16(b)
	case 4:
		*(*uint32)(p) = uint32(b)
	default:
		*(*uint64)(p) = b
	}
}

func (n Num) decode(b uint64) value {
	switch {
	case n.Kind == sig.Int:
		i := int64(b<<(64-8*n.Size)) >> (64 - 8*n.Size)
		if i < 0 {
			return value{negative: true, magnitude: -uint64(i)}
		}
		return value{magnitude: b}
	case n.Kind != sig.Float:
		return value{magnitude: b}
	case n.Size == 2:
		return value{isFloat: true, float: float64(float16.Frombits(uint16(b)).Float32())}
	case n.Size == 4:
		return value{isFloat: true, float: float64(math.Float32frombits(uint32(b)))}
	}
	return value{isFloat: true, float: math.Float64frombits(b)}
}

var (
	errRange    = errors.New("is out of range")
	errFraction = errors.New("is not a whole number")
	errInexact  = errors.New("has no exact value in that type")
	errVanishes = errors.New("would become zero")
)

// encode returns v's bits as an n. Floats are rounded; nothing else is lost.
func (n Num) encode(v value) (uint64, error) {
	if n.Kind == sig.Float {
		return n.encodeFloat(v)
	}
	if v.isFloat {
		switch abs := math.Abs(v.float); {
		case abs != math.Trunc(abs):
			return 0, errFraction
		case abs >= 1<<64:
			return 0, errRange
		default:
			v = value{negative: v.float < 0, magnitude: uint64(abs)}
		}
	}
	mask := ^uint64(0) >> (64 - 8*n.Size)
	if n.Kind == sig.Bool {
		mask = 1
	}
	switch {
	case n.Kind != sig.Int && !v.negative && v.magnitude <= mask,
		n.Kind == sig.Int && !v.negative && v.magnitude <= mask/2:
		return v.magnitude, nil
	case n.Kind == sig.Int && v.negative && v.magnitude <= mask/2+1:
		return -v.magnitude & mask, nil
	}
	return 0, errRange
}

func (n Num) encodeFloat(v value) (b uint64, err error) {
	f := v.float
	if !v.isFloat {
		f = float64(v.magnitude)
		if n.Size == 4 {
			f = float64(float32(v.magnitude)) // one rounding, not two
		}
		if v.negative {
			f = -f
		}
	}
	switch n.Size {
	case 8:
		return math.Float64bits(f), nil
	case 4:
		b = uint64(math.Float32bits(float32(f)))
	default:
		b = uint64(float16.Fromfloat32(roundToOdd(f)).Bits())
	}
	if math.IsInf(n.decode(b).float, 0) && !math.IsInf(f, 0) {
		return 0, errRange
	}
	return b, nil
}

// roundToOdd narrows f so that a second rounding, to half, is still correct.
func roundToOdd(f float64) float32 {
	g := float32(f)
	if float64(g) == f || math.IsNaN(f) {
		return g
	}
	b := math.Float32bits(g)
	if math.Abs(float64(g)) > math.Abs(f) {
		b--
	}
	return math.Float32frombits(b | 1)
}

// Scalar stores the from at src as a to at dst, by the rules for scalar
// arguments: an integer must stay exact, and a float must not vanish, unless mayRound is set.
func Scalar(dst unsafe.Pointer, to Num, src unsafe.Pointer, from Num, mayRound bool) error {
	b := loadBits(src, from.Size)
	if to != from {
		v := from.decode(b)
		var err error
		b, err = to.encode(v)
		if err == nil && to.Kind == sig.Float && !mayRound {
			err = to.checkRounding(v, b)
		}
		if err != nil {
			return errors.New(v.String() + " " + err.Error())
		}
	}
	storeBits(dst, to.Size, b)
	return nil
}

// significandBits is a float's precision, by its size.
var significandBits = [...]int{2: 11, 4: 24, 8: 53}

// checkRounding returns an error if the float with the given bits has lost too much of v.
func (n Num) checkRounding(v value, rounded uint64) error {
	if v.isFloat {
		if v.float != 0 && n.decode(rounded).float == 0 {
			return errVanishes
		}
		return nil
	}
	if bits.Len64(v.magnitude)-bits.TrailingZeros64(v.magnitude) > significandBits[n.Size] {
		return errInexact
	}
	return nil
}
