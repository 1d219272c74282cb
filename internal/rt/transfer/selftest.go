package transfer

import (
	"cmp"
	"errors"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
)

// testSource has a name that no user's kernel shares, and so passes no gate.
const testSource = "__kernel void oclrun_mapping(__global uchar *x) { x[get_global_id(0)] += 3; }"

// testMapping lets the host and a kernel change one buffer by turns.
func (e *Engine) testMapping() error {
	d := e.dev
	program, err := d.Context.ProgramFromSource(testSource)
	if err != nil {
		return err
	}
	defer program.Release()
	if err := program.Build(d.ID, ""); err != nil {
		return err
	}
	kernel, err := program.NewKernel("oclrun_mapping")
	if err != nil {
		return err
	}
	defer kernel.Release()
	m, err := e.GetMapped(leastMapped)
	if m == nil {
		return cmp.Or(err, errors.New("all the mapped buffers are in use"))
	}
	defer e.PutMapped(m)
	if err := kernel.SetArg(0, int(unsafe.Sizeof(m.Mem)), unsafe.Pointer(&m.Mem)); err != nil {
		return err
	}
	return e.takeTurns(kernel, m.Data[:4096])
}

func (e *Engine) takeTurns(kernel cl.Kernel, data []byte) error {
	var launcher cl.Launcher
	for round := range 4 {
		for i := range data {
			data[i] = byte(7*round + i)
		}
		whole := cl.Range{Dims: 1, Global: [3]int{len(data), 1, 1}}
		if err := errors.Join(launcher.Launch(e.mapped.queue, kernel, &whole, nil), e.mapped.queue.Finish()); err != nil {
			return err
		}
		for i, b := range data {
			if b != byte(7*round+i+3) {
				return errors.New("the kernel and the host see different bytes")
			}
		}
	}
	return nil
}
