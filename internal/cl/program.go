package cl

import (
	"encoding/binary"
	"errors"
	"unsafe"
)

// ProgramFromSource makes a program that is not built yet.
func (c Context) ProgramFromSource(source string) (Program, error) {
	f := newFrame()
	defer f.free()
	f.out = f.str(source)
	return create[Program](f, FnCreateProgramWithSource, uintptr(c), 1, f.outPtr(), 0, f.statusPtr())
}

// ProgramFromBinary makes a program from a driver's own bytes. PoCL ends the
// process if they are damaged.
func (c Context) ProgramFromBinary(d Device, data []byte) (Program, error) {
	defer guardSignals()()
	f := newFrame()
	defer f.free()
	f.out = slicePtr(f, data)
	return create[Program](f, FnCreateProgramWithBinary, uintptr(c), 1, f.triple(0, [3]int{int(d)}), f.triple(1, [3]int{len(data)}), f.outPtr(), 0, f.statusPtr())
}

// ProgramFromIL makes a program from SPIR-V.
func (c Context) ProgramFromIL(data []byte) (Program, error) {
	defer guardSignals()()
	f := newFrame()
	defer f.free()
	return create[Program](f, FnCreateProgramWithIL, uintptr(c), slicePtr(f, data), uintptr(len(data)), f.statusPtr())
}

// Build compiles and links p.
func (p Program) Build(d Device, options string) error {
	defer guardSignals()()
	f := newFrame()
	defer f.free()
	return f.do(FnBuildProgram, uintptr(p), 1, f.triple(0, [3]int{int(d)}), f.str(options), 0, 0)
}

// Compile turns p into an object for Link.
func (p Program) Compile(d Device, options string) error {
	defer guardSignals()()
	f := newFrame()
	defer f.free()
	return f.do(FnCompileProgram, uintptr(p), 1, f.triple(0, [3]int{int(d)}), f.str(options), 0, 0, 0, 0, 0)
}

// Link joins objects. With an error it may still return a program, for its log.
func (c Context) Link(d Device, objects []Program) (Program, error) {
	defer guardSignals()()
	f := newFrame()
	defer f.free()
	return create[Program](f, FnLinkProgram, uintptr(c), 1, f.triple(0, [3]int{int(d)}), f.str(""), uintptr(len(objects)), slicePtr(f, objects), 0, 0, f.statusPtr())
}

// Log returns the compiler's messages.
func (p Program) Log(d Device) (string, error) {
	const buildLog = 0x1183
	return text(info(FnGetProgramBuildInfo, uintptr(p), uintptr(d), buildLog))
}

// Binary returns the driver's bytes for the device that p was built for.
func (p Program) Binary() ([]byte, error) {
	const binarySizes, binaries = 0x1165, 0x1166
	defer guardSignals()()
	sizes, err := info(FnGetProgramInfo, uintptr(p), binarySizes)
	if err != nil {
		return nil, err
	}
	f := newFrame()
	defer f.free()
	// An adopted context may hold more devices; theirs have size 0.
	targets := make([]uintptr, len(sizes)/8)
	for i := range targets {
		if n := binary.LittleEndian.Uint64(sizes[8*i:]); n > 0 {
			data := make([]byte, n)
			targets[i] = slicePtr(f, data)
			return data, f.do(FnGetProgramInfo, uintptr(p), binaries, uintptr(len(sizes)), slicePtr(f, targets), 0)
		}
	}
	return nil, errors.New("the driver gives no binary for this program")
}

// Release gives up a reference.
func (p Program) Release() { release(FnReleaseProgram, p) }

// NewKernel makes a kernel object, which is not safe for concurrent use.
func (p Program) NewKernel(name string) (Kernel, error) {
	f := newFrame()
	defer f.free()
	return create[Kernel](f, FnCreateKernel, uintptr(p), f.str(name), f.statusPtr())
}

// Release gives up a reference.
func (k Kernel) Release() { release(FnReleaseKernel, k) }

// SetArg sets an argument to a copy of size bytes. With a nil value it sizes local memory.
func (k Kernel) SetArg(index, size int, value unsafe.Pointer) error {
	f := newFrame()
	defer f.free()
	return f.do(FnSetKernelArg, uintptr(k), uintptr(index), uintptr(size), f.ptr(value))
}

// NumArgs returns the number of the kernel's parameters.
func (k Kernel) NumArgs() (int, error) {
	const numArgs = 0x1191
	n, err := number(FnGetKernelInfo, 4, uintptr(k), numArgs)
	return int(n), err
}

// Properties of a kernel on a device.
const (
	KernelMaxWorkGroupSize Param = 0x11B0
	KernelLocalMem         Param = 0x11B2
)

// Limit returns a property of the kernel on a device.
func (k Kernel) Limit(d Device, param Param) (int, error) {
	n, err := number(FnGetKernelWorkGroupInfo, 8, uintptr(k), uintptr(d), uintptr(param))
	return int(n), err
}

// ArgInfo is clGetKernelArgInfo. Only tests call it, as the parser's oracle.
func (k Kernel) ArgInfo(index int, param Param) ([]byte, error) {
	return info(FnGetKernelArgInfo, uintptr(k), uintptr(index), uintptr(param))
}

// KernelNames returns the names of the program's kernels, joined by semicolons.
func (p Program) KernelNames() (string, error) {
	const kernelNames = 0x1168
	return text(info(FnGetProgramInfo, uintptr(p), kernelNames))
}
