package rt

import "github.com/oclrun/oclrun/internal/layout"

// A Matrix is rows of a buffer's elements, which all lie within it.
type Matrix struct {
	Mem        *Mem
	Part       layout.Part
	Rows, Cols int
	// Owner keeps Mem valid.
	Owner Resident
}

// Dims returns the rows and the columns.
func (m *Matrix) Dims() (rows, cols int) { return m.Rows, m.Cols }

// IsWhole reports whether m is all of its buffer, in order.
func (m *Matrix) IsWhole() bool {
	return m.Part.Contiguous() && m.Part.Len()*m.Part.Size == m.Mem.Size
}

// MatrixOf returns the resident matrix that v is, or nil if it is none. Package linalg sets it as it is initialized:
// its Matrix has only public fields, so it can't embed a type of this package as buffers do.
var MatrixOf = func(any) (*Matrix, error) { return nil, nil }
