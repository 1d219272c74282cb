package plan

import (
	"errors"
	"fmt"
	"image"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/internal/matrix"
	"github.com/oclrun/oclrun/internal/pixels"
)

// Over returns the option that makes v's extent the global size. It keeps no reference to v.
func Over(v any, face *Face) Option {
	var a Argument
	a.unwrap(v, face)
	o := Option{kind: GlobalSize}
	o.sizes, o.err = extentOf(a.value)
	o.over = true
	return o
}

// SplitRows returns the rows of a Split argument, halos aside, as far as they can be told without a kernel.
func SplitRows(v any, face *Face) (rows int, ok bool) {
	var a Argument
	a.unwrap(v, face)
	extent, err := extentOf(a.value)
	if !a.IsSplit() || err != nil {
		return 0, false
	}
	return max(extent.n[extent.dims-1]-2*a.Halo, 0), true
}

// extentOf returns v's length, or its sizes from the one that runs fastest in memory.
func extentOf(v any) (s sizes, err error) {
	defer matrix.Recover(&err, "its argument")
	r := reflect.ValueOf(v)
	if v == nil || r.Kind() == reflect.Pointer && r.IsNil() {
		return s, errors.New("its argument is nil")
	}
	switch v := v.(type) {
	case mat.Vector:
		return sizesOf(v.Len()), nil
	case interface{ Dims() (rows, columns int) }:
		rows, columns := v.Dims()
		return sizesOf(columns, rows), nil
	case interface{ Bounds() image.Rectangle }:
		return sizesOf(v.Bounds().Dx(), v.Bounds().Dy()), nil
	case interface{ Size() []int }: // a resident image
		return sizesOf(v.Size()...), nil
	}
	if size, ok := pixels.SizeOfSlice(v); ok {
		return sizesOf(size...), nil
	}
	if IsRows(r.Type()) {
		cols, err := ColumnsOf(r)
		return sizesOf(cols, r.Len()), err
	}
	if pixels.IsPictures(r.Type()) {
		layers, err := pixels.Of(v, false)
		return sizesOf(layers.Size...), err
	}
	if list := reflect.Indirect(r); list.Kind() == reflect.Array || r.Kind() == reflect.Slice {
		return nestedSizes(list.Len(), list.Type().Elem()), nil
	}
	if buffer, ok := v.(interface{ Len() int }); ok {
		return sizesOf(buffer.Len()), nil
	}
	return s, fmt.Errorf("%T has no length; pass a slice, a buffer, a matrix or an image, or use ocl.GlobalSize(n)", v)
}

// nestedSizes returns the size of n elements. If those are arrays, it notes their lengths too.
func nestedSizes(n int, elem reflect.Type) sizes {
	s := sizesOf(n)
	for d := 1; d < 3 && elem.Kind() == reflect.Array; d, elem = d+1, elem.Elem() {
		s.n[d] = elem.Len()
	}
	return s
}

// fitOver returns the size that an Over means for this kernel: nested arrays give as many dimensions as that uses.
// It refuses a size that would have the kernel work on only a part of the value.
func (p *Plan) fitOver(s sizes) (sizes, error) {
	if !p.Sig.Usage.Known {
		return s, nil
	}
	used := 0
	for d, uses := range p.Sig.Usage.Dims {
		if uses {
			used = d + 1
		}
	}
	if used > s.dims && s.dims == 1 && s.n[used-1] > 0 {
		s.dims = used
		slices.Reverse(s.n[:used])
	}
	count := 1
	for d, n := range s.n[:s.dims] {
		if count *= n; used > 0 && d >= used && n > 1 {
			return s, p.Errorf("ocl.Over gives the size %v, but the kernel never asks about dimension %d; use ocl.GlobalSize", s, d)
		}
	}
	for i := range p.Args {
		if a := &p.Args[i]; a.goLen == count && a.Count > count && (a.Param.Use.ByID || used > s.dims) {
			return s, p.Refuse(a, "ocl.Over counts its %d Go elements, but the kernel takes it as %d of its own; use ocl.GlobalSize", count, a.Count)
		}
	}
	return s, nil
}
