package transfer

import (
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// Gather queues the copy of a part of the range of `whole` that begins at wholeAt to `packed`, row after row from packedAt.
func (o *Op) Gather(packed cl.Mem, packedAt int, whole cl.Mem, wholeAt int, part *layout.Part) error {
	return eachRuns(cl.Rows{Mem: packed, Offset: packedAt}, cl.Rows{Mem: whole, Offset: wholeAt}, part, o.copyRows)
}

// Scatter undoes Gather.
func (o *Op) Scatter(packed cl.Mem, packedAt int, whole cl.Mem, wholeAt int, part *layout.Part) error {
	back := func(packed, whole cl.Rows, size, count int) error { return o.copyRows(whole, packed, size, count) }
	return eachRuns(cl.Rows{Mem: packed, Offset: packedAt}, cl.Rows{Mem: whole, Offset: wholeAt}, part, back)
}

// eachRuns cuts a part into sets of count runs of size bytes, each of which one command can copy.
func eachRuns(packed, whole cl.Rows, part *layout.Part, f func(packed, whole cl.Rows, size, count int) error) error {
	whole.Offset += part.Offset
	rowSize := part.Cols * part.Size
	if part.ColStep == part.Size {
		packed.Pitch, whole.Pitch = rowSize, part.RowStep
		return f(packed, whole, rowSize, part.Rows)
	}
	// The runs are single elements, and a set is a row or a column, whichever there are fewer of.
	sets, count, packedStep, wholeStep := part.Rows, part.Cols, rowSize, part.RowStep
	packed.Pitch, whole.Pitch = part.Size, part.ColStep
	if sets > count {
		sets, count = count, sets
		packed.Pitch, packedStep = packedStep, packed.Pitch
		whole.Pitch, wholeStep = wholeStep, whole.Pitch
	}
	for range sets {
		if err := f(packed, whole, part.Size, count); err != nil {
			return err
		}
		packed.Offset += packedStep
		whole.Offset += wholeStep
	}
	return nil
}

func (o *Op) copyRows(dst, src cl.Rows, size, count int) error {
	// The last run goes alone, since NVIDIA refuses rows unless a whole pitch follows the start of each.
	last := count - 1
	if err := o.Copy(dst.Mem, src.Mem, dst.Offset+last*dst.Pitch, src.Offset+last*src.Pitch, size); err != nil || last == 0 {
		return err
	}
	if err := o.engine.dev.Need(cl.FnEnqueueCopyBufferRect, "a matrix with gaps, or a transposed one,"); err != nil {
		return err
	}
	return o.Queue().CopyRows(dst, src, size, last, o.Event(queue.Uploading, o.Held()))
}
