package plan

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/oclrun/oclrun/internal/layout"
)

// IsRows reports whether t is a slice of slices.
func IsRows(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Slice
}

// ColumnsOf returns the length of all of a slice's slices.
func ColumnsOf(rows reflect.Value) (cols int, err error) {
	for i := range rows.Len() {
		if i == 0 {
			cols = rows.Index(0).Len()
		}
		if n := rows.Index(i).Len(); n != cols {
			return 0, fmt.Errorf("row %d has %d elements, but row 0 has %d; make all rows equally long", i, n, cols)
		}
	}
	return cols, nil
}

// locateRows sets a.Host to the elements of a slice of slices.
func (a *Argument) locateRows(rows reflect.Value) error {
	cols, err := ColumnsOf(rows)
	if err != nil {
		return err
	}
	a.IsMatrix, a.Rows = true, rows.Len()
	size := int(rows.Type().Elem().Elem().Size())
	if step, ok := stepInOneArray(rows, cols*size, size); ok {
		a.Host = layout.Strided(rows.Index(0).UnsafePointer(), a.Rows, cols, step, size, size)
		return nil
	}
	starts := make([]unsafe.Pointer, a.Rows)
	for i := range starts {
		starts[i] = rows.Index(i).UnsafePointer()
	}
	if a.Host, err = layout.Scattered(starts, cols, size); err != nil {
		return fmt.Errorf("%w; give each row memory of its own", err)
	}
	return nil
}

// stepInOneArray returns the bytes from each row to the next, if they were cut evenly from one array. Rows from
// separate allocations may lie evenly too, but Go lets no pointer pass from one to the next.
func stepInOneArray(rows reflect.Value, rowSize, size int) (step int, ok bool) {
	if rows.Len() < 2 || rowSize == 0 {
		return 0, false
	}
	first := rows.Index(0)
	offset := func(i int) int { return int(rows.Index(i).Pointer() - first.Pointer()) }
	step = offset(1)
	for i := range rows.Len() {
		if offset(i) != i*step {
			return 0, false
		}
	}
	return step, step >= rowSize && offset(rows.Len()-1)+rowSize <= first.Cap()*size
}
