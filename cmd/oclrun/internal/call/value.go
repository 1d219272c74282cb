package call

import (
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/array"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
)

// The patterns that fill an array.
const (
	zeros  = "zeros"
	ramp   = "ramp"
	random = "random"
)

// patternOf reads a text such as "ramp" or "random:640x480". The shape is in NumPy's order, and nil if it is left out.
func patternOf(text string) (pattern string, shape []int, err error) {
	pattern, size, sized := strings.Cut(text, ":")
	if pattern != zeros && pattern != ramp && pattern != random {
		return "", nil, nil
	}
	if sized {
		shape, err = ParseSize(size)
		slices.Reverse(shape)
	}
	return pattern, shape, err
}

// ParseSize reads a size such as 1024 or 640x480.
func ParseSize(text string) (size []int, err error) {
	for part := range strings.SplitSeq(text, "x") {
		n, err := strconv.Atoi(part)
		if err != nil || n < 1 || len(size) == 3 {
			return nil, fmt.Errorf("%q is not a size such as 1024, 640x480 or 8x8x8", text)
		}
		size = append(size, n)
	}
	return size, nil
}

// fill sets some elements by a pattern. Random numbers depend on the seed and the name alone, so that a longer array,
// or one of other floats, begins with the same.
func (e element) fill(data []byte, pattern string, seed uint64, name string) error {
	if pattern == zeros {
		return nil
	}
	stream := fnv.New64a()
	stream.Write([]byte(name))
	source := rand.New(rand.NewPCG(seed, stream.Sum64()))
	var x float64
	for i := range e.numbersIn(data) {
		dst, num := e.number(data, i)
		if x = float64(i); pattern == random {
			if x = source.Float64(); num.Kind != sig.Float {
				x = float64(int(100 * x))
			}
		}
		if err := array.Round(dst, num, array.BytesOf(&x), array.Float64); err != nil {
			return fmt.Errorf("the ramp is too long: %w", err)
		}
	}
	return nil
}

// IsFile reports whether a value names a file.
func IsFile(text string) bool {
	return slices.Contains([]string{".npy", ".png", ".jpg", ".jpeg"}, strings.ToLower(filepath.Ext(text)))
}

// ReadFile reads a .npy file or a picture of up to limit bytes.
func ReadFile(path string, limit int64) (array.Array, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return array.Array{}, err
	case !info.Mode().IsRegular():
		return array.Array{}, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > limit:
		return array.Array{}, fmt.Errorf("%s has %d bytes, and the limit on this device is %d", path, info.Size(), limit)
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return array.Array{}, err
	}
	decode := array.FromPicture
	if isNPY(path) {
		decode = array.FromNPY
	}
	a, err := decode(file)
	if err != nil {
		return a, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}

func isNPY(path string) bool { return strings.EqualFold(filepath.Ext(path), ".npy") }

// pack returns the elements that hold a's numbers exactly.
func (e element) pack(a array.Array) ([]byte, error) {
	if len(a.Shape) > 1 && len(e.fields) > 1 && a.Shape[len(a.Shape)-1]%len(e.fields) != 0 {
		return nil, fmt.Errorf("its shape is %v, but one of the kernel's elements has %d numbers", a.Shape, len(e.fields))
	}
	if num, ok := e.onlyNum(); ok && num == a.Num && e.size == len(e.fields)*num.Size && a.Len()%len(e.fields) == 0 {
		return a.Data, nil
	}
	return e.gather(a.Len(), func(dst []byte, num layout.Num, i int) error { return array.Exactly(dst, num, a.At(i), a.Num) })
}

// parse returns the elements that hold a list of numbers, such as "1,2.5,-3".
func (e element) parse(list string) ([]byte, error) {
	texts := strings.Split(strings.Trim(list, "[]"), ",")
	return e.gather(len(texts), func(dst []byte, num layout.Num, i int) error {
		return parseNumber(dst, num, strings.TrimSpace(texts[i]))
	})
}

// gather returns the elements that hold n numbers, each of which store sets.
func (e element) gather(n int, store func(dst []byte, num layout.Num, i int) error) ([]byte, error) {
	if n%len(e.fields) != 0 {
		return nil, fmt.Errorf("it has %d numbers, but one of the kernel's elements has %d", n, len(e.fields))
	}
	data := array.NewBytes(n / len(e.fields) * e.size)
	for i := range n {
		dst, num := e.number(data, i)
		if err := store(dst, num, i); err != nil && n > 1 {
			return nil, fmt.Errorf("number %d: %w", i, err)
		} else if err != nil {
			return nil, err
		}
	}
	return data, nil
}

// ParseNumber reads one number as an argument spells it.
func ParseNumber(text string) (x float64, err error) {
	err = parseNumber(array.BytesOf(&x), array.Float64, text)
	return x, err
}

func parseNumber(dst []byte, num layout.Num, text string) error {
	base := 10
	if digits, ok := strings.CutPrefix(text, "0x"); ok {
		text, base = digits, 16
	}
	if n, err := strconv.ParseInt(text, base, 64); err == nil {
		return array.Round(dst, num, array.BytesOf(&n), layout.Num{Kind: sig.Int, Size: 8})
	}
	if n, err := strconv.ParseUint(text, base, 64); err == nil {
		return array.Round(dst, num, array.BytesOf(&n), layout.Num{Kind: sig.Uint, Size: 8})
	}
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return fmt.Errorf("%s is out of range", text)
	case err != nil || base == 16:
		return fmt.Errorf("%q is no number, no zeros, ramp or random, and no .npy, .png or .jpg file", text)
	}
	if err := array.Round(dst, num, array.BytesOf(&x), array.Float64); err != nil {
		return err
	}
	if x != 0 && array.Float(dst, num) == 0 {
		return fmt.Errorf("%s would become zero in a %v", text, num)
	}
	return nil
}
