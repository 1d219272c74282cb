package transfer

import (
	"bytes"
	"math/bits"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

var zeros = make([]byte, 64)

// Zero queues the clearing of a range of a buffer.
func (o *Op) Zero(m cl.Mem, offset, size int) error {
	// The wider the pattern, the faster PoCL fills.
	return o.Fill(m, offset, size, zeros[:1<<bits.TrailingZeros(uint(offset|size|len(zeros)))])
}

// Fill queues the filling of a range of a buffer with copies of pattern.
func (o *Op) Fill(m cl.Mem, offset, size int, pattern []byte) error {
	n := len(pattern)
	if size == 0 {
		return nil
	}
	driverTakesPattern := n <= 128 && n&(n-1) == 0 && offset%n == 0
	if driverTakesPattern && o.engine.dev.Can(cl.FnEnqueueFillBuffer) {
		return o.Queue().Fill(m, pattern, offset, size, o.Event(queue.Uploading, o.Held()))
	}
	run := bytes.Repeat(pattern, max(min(size, 1<<20)/n, 1))
	o.Pin(unsafe.Pointer(&run[0]))
	for done := 0; done < size; done += len(run) {
		if err := o.Queue().Write(m, false, offset+done, min(len(run), size-done), unsafe.Pointer(&run[0]), o.Event(queue.Uploading, o.Held())); err != nil {
			return err
		}
	}
	return nil
}

// Copy queues a copy between ranges that don't overlap.
func (o *Op) Copy(dst, src cl.Mem, dstOffset, srcOffset, size int) error {
	if size == 0 {
		return nil
	}
	return o.Queue().Copy(dst, src, dstOffset, srcOffset, size, o.Event(queue.Uploading, o.Held()))
}
