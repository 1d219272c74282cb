package exec

import (
	"encoding/binary"
	"errors"
	"unsafe"

	"github.com/oclrun/oclrun/internal/clc/instrument"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/memory"
	"github.com/oclrun/oclrun/internal/rt/queue"
	"github.com/oclrun/oclrun/internal/rt/transfer"
)

const reportSize = int(unsafe.Sizeof(instrument.Report{}))

// checkedCopy is a plan.CheckedCopy.
type checkedCopy struct{ kernel *rt.Kernel }

func (c checkedCopy) Describe() (plan.CopyFacts, error) {
	source, err := c.kernel.Instrumented()
	if err != nil {
		return plan.CopyFacts{}, err
	}
	return plan.CopyFacts{Unprovable: source.Unprovable, PrivateBytes: source.PrivateBytes}, nil
}

func (c checkedCopy) Build(large bool) (maxGroup, localMemory int, err error) {
	built, err := c.kernel.Copy(large)
	if err != nil {
		return 0, 0, err
	}
	return built.MaxGroup, built.LocalMemory, nil
}

// checks is what the launch of an instrumented kernel has beside its arrays.
type checks struct {
	block  *memory.Block // holds the report
	report *instrument.Report
}

// A finding is the failure of a launch whose kernel has reported a fault.
type finding struct{ *instrument.Finding }

func (finding) Error() string { return "checked mode found a fault" }

// placeReport gives an instrumented kernel an empty report.
func (l *launch) placeReport() (err error) {
	if l.plan.Checking != plan.ByInstrument {
		return nil
	}
	if l.checks.block, err = l.op.Dev.Memory.Get(reportSize); err != nil {
		return err
	}
	l.checks.report = new(instrument.Report)
	return l.op.Zero(l.checks.block.Handle, 0, reportSize)
}

func (l *launch) unplaceReport() {
	if l.checks.block != nil {
		l.op.Dev.Memory.Put(l.checks.block)
	}
	l.checks = checks{}
}

// placeSaved takes the block that keeps a buffer's old content.
func (l *launch) placeSaved(a *plan.Argument) (err error) {
	l.places[a.Index].block, err = l.op.Dev.Memory.Get(a.Size)
	return err
}

// launchCopy queues the instrumented kernel, which also takes its arrays' sizes and the report.
func (l *launch) launchCopy() error {
	built, err := l.kernel.live.Copy(l.plan.HasLargeGroups())
	if err != nil {
		return err
	}
	values := append(make([]queue.Arg, 0, instrument.Params(l.plan.Sig)), l.values...)
	for i := range l.plan.Args {
		if a := &l.plan.Args[i]; a.Param.Type.Kind == sig.Pointer {
			values = append(values, queue.Arg{Bytes: binary.NativeEndian.AppendUint64(nil, uint64(a.Size))})
		}
	}
	values = append(values, queue.Arg{Handle: uintptr(l.checks.block.Handle), ID: l.checks.block.ID})
	return l.op.Launch(built.Object, values, l.ranges, false)
}

// finishCopy waits for the report. If it holds a fault, the buffers get their old content back.
func (l *launch) finishCopy() error {
	report := l.checks.report
	read := transfer.Move{Mem: l.checks.block.Handle, Host: layout.Flat(unsafe.Pointer(report), reportSize, 1), Codec: bytesCodec, Index: len(l.values)}
	if err := errors.Join(l.op.Read(&read, true), l.op.Wait()); err != nil {
		return err
	}
	if report.Fault == 0 {
		return l.returnDuplicates()
	}
	for i := range l.plan.Args {
		if a := &l.plan.Args[i]; a.Route.Way == plan.Saved {
			if err := l.copyToResident(a); err != nil {
				return blame(a, err)
			}
		}
	}
	source, err := l.kernel.live.Instrumented()
	if err != nil {
		return err
	}
	found := source.Read(report)
	if found == nil {
		return errors.New("the kernel overwrote checked mode's report, through a pointer whose array isn't known")
	}
	return finding{found}
}
