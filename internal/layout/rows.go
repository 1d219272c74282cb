package layout

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"
)

// A RowTable holds the addresses of rows that may lie anywhere.
type RowTable struct {
	starts []unsafe.Pointer
	// order lists the rows by their addresses.
	order []int
}

// Scattered returns the view of rows of cols elements that begin at starts, which it keeps. It fails if two overlap.
func Scattered(starts []unsafe.Pointer, cols, size int) (View, error) {
	switch {
	case len(starts)*cols == 0:
		return Flat(nil, 0, size), nil
	case len(starts) == 1:
		return Flat(starts[0], cols, size), nil
	}
	t := &RowTable{starts: starts, order: make([]int, len(starts))}
	for i := range t.order {
		t.order[i] = i
	}
	slices.SortStableFunc(t.order, func(i, j int) int { return cmp.Compare(uintptr(starts[i]), uintptr(starts[j])) })
	for i := 1; i < len(starts); i++ {
		if t.offset(i)-t.offset(i-1) < cols*size {
			return View{}, fmt.Errorf("row %d overlaps row %d", max(t.order[i], t.order[i-1]), min(t.order[i], t.order[i-1]))
		}
	}
	return View{Ptr: starts[t.order[0]], Rows: len(starts), Cols: cols, ColStep: size, Size: size, Table: t}, nil
}

// offset returns the bytes from the lowest row to the ith lowest.
func (t *RowTable) offset(i int) int {
	return int(uintptr(t.starts[t.order[i]]) - uintptr(t.starts[t.order[0]]))
}
