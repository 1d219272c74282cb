package layout

import (
	"slices"
	"unsafe"
)

// A View is host memory seen as rows of elements. Steps are in bytes.
type View struct {
	Ptr              unsafe.Pointer
	Rows, Cols       int
	RowStep, ColStep int
	Size             int // of an element
	// Table, if set, says where each row lies, in place of RowStep. Ptr is then the lowest.
	Table *RowTable
}

// Flat is the view of n elements in a row.
func Flat(p unsafe.Pointer, n, size int) View {
	return View{Ptr: p, Rows: 1, Cols: n, RowStep: n * size, ColStep: size, Size: size}
}

// FlatBytes is the view of data.
func FlatBytes(data []byte) View { return Flat(unsafe.Pointer(unsafe.SliceData(data)), len(data), 1) }

// Strided is a general view, in its simplest form: views that give the same
// elements in the same order are equal.
func Strided(p unsafe.Pointer, rows, cols, rowStep, colStep, size int) View {
	switch {
	case rows*cols <= 1:
		return Flat(p, rows*cols, size)
	case cols == 1:
		rows, cols, colStep = 1, rows, rowStep
	case rowStep == cols*colStep:
		rows, cols = 1, rows*cols
	}
	if rows == 1 {
		rowStep = cols * colStep
	}
	return View{Ptr: p, Rows: rows, Cols: cols, RowStep: rowStep, ColStep: colStep, Size: size}
}

// Len returns the number of elements.
func (v *View) Len() int { return v.Rows * v.Cols }

// at returns the address of an element.
func (v *View) at(row, col int) unsafe.Pointer {
	if v.Table != nil {
		return unsafe.Add(v.Table.starts[row], col*v.ColStep)
	}
	return unsafe.Add(v.Ptr, row*v.RowStep+col*v.ColStep)
}

// Equal reports whether two views give the same elements in the same order.
func (v View) Equal(w View) bool {
	if v.Table != nil && w.Table != nil && slices.Equal(v.Table.starts, w.Table.starts) {
		w.Table = v.Table
	}
	return v == w
}

// Split returns the view in which each element is n, unless that would take a third dimension.
func (v View) Split(n int) (_ View, ok bool) {
	switch size := v.Size / n; {
	case v.ColStep == v.Size:
		v.Cols, v.ColStep, v.Size = v.Cols*n, size, size
		return v, true
	case v.Rows == 1:
		return Strided(v.Ptr, v.Cols, n, v.ColStep, size, size), true
	}
	return v, n == 1
}

// Contiguous reports whether the elements follow each other without a gap.
func (v *View) Contiguous() bool { return v.Rows == 1 && v.ColStep == v.Size }

// Bytes returns n bytes of memory as a slice.
func Bytes(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

// NewAligned returns size bytes of zeros, at a multiple of align. size must be positive.
func NewAligned(size, align int) unsafe.Pointer {
	memory := make([]byte, size+align-1)
	past := int(uintptr(unsafe.Pointer(&memory[0])) % uintptr(align))
	return unsafe.Pointer(&memory[(align-past)%align])
}

// extent returns the bytes from the view's first to its last, gaps included.
func (v *View) extent() int {
	if v.Table != nil {
		return v.Table.offset(v.Rows-1) + v.Cols*v.Size
	}
	return (v.Rows-1)*v.RowStep + (v.Cols-1)*v.ColStep + v.Size
}

// Overlaps reports whether the views share a byte.
func (v *View) Overlaps(w *View) bool { return overlap(v, w, int(uintptr(v.Ptr)), int(uintptr(w.Ptr))) }

// A Part is some of a buffer's elements, seen as rows that start Offset bytes into it. Its View has no address.
type Part struct {
	Offset int
	View
}

// Overlaps reports whether two parts of one buffer share a byte.
func (p *Part) Overlaps(q *Part) bool { return overlap(&p.View, &q.View, p.Offset, q.Offset) }

// Runs gives the offset and the length of each of the part's stretches of bytes.
func (p *Part) Runs(yield func(offset, length int) bool) {
	r := p.runs()
	for i := range r.n {
		if !yield(p.Offset+r.at(i), r.length) {
			return
		}
	}
}

// overlap is Overlaps for views that start at a and b.
func overlap(v, w *View, a, b int) bool {
	if v.Len() == 0 || w.Len() == 0 {
		return false
	}
	if a+v.extent() <= b || b+w.extent() <= a {
		return false
	}
	// Walk both views' runs of bytes in the order of their addresses.
	r, s := v.runs(), w.runs()
	for i, j := 0, 0; i < r.n && j < s.n; {
		switch x, y := a+r.at(i), b+s.at(j); {
		case x+r.length <= y:
			i++
		case y+s.length <= x:
			j++
		default:
			return true
		}
	}
	return false
}

// runs is a view as n stretches of length bytes each, in the order of their addresses.
type runs struct {
	n, length, perRow, rowStep, step int
	table                            *RowTable
}

func (r runs) at(i int) int {
	if r.table != nil {
		return r.table.offset(i)
	}
	return i/r.perRow*r.rowStep + i%r.perRow*r.step
}

func (v *View) runs() runs {
	if v.Table != nil {
		return runs{n: v.Rows, length: v.Cols * v.Size, table: v.Table}
	}
	rows, cols, rowStep, colStep := v.Rows, v.Cols, v.RowStep, v.ColStep
	if colStep > rowStep {
		rows, cols, rowStep, colStep = cols, rows, colStep, rowStep
	}
	if colStep == v.Size {
		return runs{n: rows, length: cols * v.Size, perRow: 1, rowStep: rowStep}
	}
	return runs{n: rows * cols, length: v.Size, perRow: cols, rowStep: rowStep, step: colStep}
}
