package strict

import (
	"maps"

	"github.com/oclrun/oclrun/internal/cl"
)

// FailCommands has choose asked about each kernel, transfer, fill, copy and map from now on. Unless it returns 0,
// the command does nothing and ends with that status. The call that queues it succeeds, even if it blocks, as do
// later commands, markers and clFinish. Nil ends that.
func (l *Layer) FailCommands(choose func(cl.Func) cl.Status) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failCommand = choose
}

// FailAllocations has choose asked about each buffer from now on. If it returns true, the buffer is unbacked:
// it is made, but each command that uses it ends with CL_MEM_OBJECT_ALLOCATION_FAILURE. Nil ends that.
func (l *Layer) FailAllocations(choose func(size int) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failAllocation = choose
}

func (l *Layer) choosers() (command func(cl.Func) cl.Status, allocation func(int) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failCommand, l.failAllocation
}

// failureOf returns the status that a command is to end with.
func (l *Layer) failureOf(fn cl.Func, a []uintptr, s shape) cl.Status {
	if !s.works {
		return 0
	}
	if l.usesUnbacked(fn, a, s) {
		return cl.AllocationFailure
	}
	if choose, _ := l.choosers(); choose != nil {
		return choose(fn)
	}
	return 0
}

type kernelArg struct{ kernel, index uintptr }

func (l *Layer) usesUnbacked(fn cl.Func, a []uintptr, s shape) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, i := range s.buffers {
		if i != 0 && l.buffers[a[i]].unbacked {
			return true
		}
	}
	for arg := range l.unbacked {
		if fn == cl.FnEnqueueNDRangeKernel && arg.kernel == a[1] {
			return true
		}
	}
	return false
}

// noteArg sees a call of clSetKernelArg.
func (l *Layer) noteArg(a []uintptr) {
	arg, size, value := kernelArg{a[0], a[1]}, a[2], a[3]
	l.mu.Lock()
	defer l.mu.Unlock()
	if size == 8 && value != 0 && l.buffers[*at[uintptr](value)].unbacked {
		l.unbacked[arg] = struct{}{}
	} else {
		delete(l.unbacked, arg)
	}
}

func (l *Layer) forgetKernel(kernel uintptr) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.unbacked, func(arg kernelArg, _ struct{}) bool { return arg.kernel == kernel })
}

func (l *Layer) noteFailure(event uintptr, status cl.Status) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failed[event] = status
}

func (l *Layer) failureIn(event uintptr) cl.Status {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failed[event]
}

func (l *Layer) forgetEvent(event uintptr) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.failed, event)
}

// eventInfo gives a failed command's status, once the marker that stands in for it is complete.
func (l *Layer) eventInfo(a []uintptr) uintptr {
	result := cl.CallDriver(cl.FnGetEventInfo, a)
	if cl.Status(result) != 0 || cl.Param(a[1]) != cl.EventStatus || a[3] == 0 {
		return result
	}
	if status := at[cl.Status](a[3]); *status == 0 {
		*status = l.failureIn(a[0])
	}
	return result
}
