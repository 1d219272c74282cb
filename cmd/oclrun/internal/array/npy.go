package array

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
)

var (
	npyType  = regexp.MustCompile(`^'([<>|=])(b1|[iu][1248]|f[248]|c8|c16)'$`)
	npyKinds = map[byte]sig.Kind{'b': sig.Uint, 'u': sig.Uint, 'i': sig.Int, 'f': sig.Float, 'c': sig.Float}
)

// FromNPY returns the array of a .npy file. A complex number is two floats along a further axis, and a bool a byte.
// The numbers are taken as bytes, since package npy has no halves, keeps Fortran's order and misses a file's early end.
func FromNPY(file []byte) (Array, error) {
	header, data, err := splitNPY(file)
	if err != nil {
		return Array{}, err
	}
	parts := npyType.FindStringSubmatch(header.Descr.Type)
	if parts == nil {
		return Array{}, fmt.Errorf("its type %.60s isn't one of a device's numbers; convert it with astype", header.Descr.Type)
	}
	kind, shape := parts[2][0], header.Descr.Shape
	size, _ := strconv.Atoi(parts[2][1:])
	n, ok := Count(shape, len(data)/size)
	if slices.Contains(shape, 0) && slices.Min(shape) == 0 {
		n, ok = 0, true
	}
	if !ok || n*size != len(data) {
		return Array{}, fmt.Errorf("its %d bytes of data aren't %v numbers of %d bytes; the file is damaged or cut short", len(data), shape, size)
	}
	a := Array{layout.Num{Kind: npyKinds[kind], Size: size}, shape, NewBytes(len(data))}
	if header.Descr.Fortran {
		transpose(a.Data, data, shape, size)
	} else {
		copy(a.Data, data)
	}
	if kind == 'c' {
		a.Num.Size, a.Shape = size/2, append(shape, 2)
	}
	for i := 0; parts[1] == ">" && i < a.Len(); i++ {
		slices.Reverse(a.At(i))
	}
	return a, nil
}

// splitNPY returns a file's header, and what follows it.
func splitNPY(file []byte) (header npy.Header, data []byte, err error) {
	damaged := errors.New("its header is damaged or cut short")
	switch {
	case !bytes.HasPrefix(file, npy.Magic[:]):
		return header, nil, errors.New("it isn't a .npy file")
	case len(file) < 12, file[6] > 1 && int(binary.LittleEndian.Uint32(file[8:])) > len(file): // package npy would allocate that much
		return header, nil, damaged
	case file[6] == 3: // it differs from 2 only in allowing UTF-8
		file = slices.Concat(file[:6], []byte{2}, file[7:])
	}
	defer func() {
		if recover() != nil { // as package npy does on some damage
			err = damaged
		}
	}()
	rest := bytes.NewReader(file)
	r, err := npy.NewReader(rest)
	if err != nil {
		return header, nil, fmt.Errorf("%w: %w", damaged, err)
	}
	return r.Header, file[len(file)-rest.Len():], nil
}

// transpose copies elements of some bytes from Fortran's order, where the first index runs fastest, to C's.
func transpose(dst, src []byte, shape []int, size int) {
	shape = slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
	for i := range len(src) / size {
		to, rest := 0, i
		for _, n := range shape {
			to, rest = to*n+rest%n, rest/n
		}
		copy(dst[to*size:], src[i*size:][:size])
	}
}

// NPY returns a as a .npy file. Halves become float32, which holds them exactly.
func (a Array) NPY() ([]byte, error) {
	if a.Num.Kind == sig.Float && a.Num.Size == 2 {
		a, _ = a.As(Float32)
	}
	numbers := a.Slice()
	if len(a.Shape) > 1 && a.Len() > 0 {
		row := numbers.Type().Elem()
		for _, n := range slices.Backward(a.Shape[1:]) {
			row = reflect.ArrayOf(n, row)
		}
		numbers = reflect.SliceAt(row, numbers.UnsafePointer(), a.Shape[0])
	}
	var file bytes.Buffer
	if err := npy.Write(&file, numbers.Interface()); err != nil || a.Len() > 0 {
		return file.Bytes(), err
	}
	// Package npy gives an empty slice the shape of one number.
	return bytes.Replace(file.Bytes(), []byte("'shape': (), }"), []byte("'shape': (0,)}"), 1), nil
}
