// Package cltest holds what tests need from the raw driver: an oracle that
// doesn't pass through oclrun, fault injection and a fake.
package cltest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
)

// Raw is a device opened through the C API alone.
type Raw struct {
	Name    string
	Device  cl.Device
	Context cl.Context
	Queue   cl.Queue
}

// Oracle opens a GPU, or else the first device, until the test ends. Without
// one the test fails.
func Oracle(t testing.TB) *Raw {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("this test needs OpenCL (make test installs it): %v", err)
		}
	}
	must(cl.Load())
	platforms, err := cl.Platforms()
	must(err)
	var r Raw
	var platform cl.Platform
	for _, p := range platforms {
		devices, err := p.Devices()
		must(err)
		for _, d := range devices {
			kind, err := d.Numbers(cl.DeviceType)
			must(err)
			if r.Device == 0 || kind[0] == cl.TypeGPU {
				r.Device, platform = d, p
			}
		}
	}
	if r.Device == 0 {
		must(errors.New("no device"))
	}
	r.Name, err = r.Device.Text(cl.DeviceName)
	must(err)
	r.Context, err = cl.NewContext(platform, r.Device)
	must(err)
	t.Cleanup(r.Context.Release)
	r.Queue, err = r.Context.NewQueue(r.Device, 0)
	must(err)
	t.Cleanup(r.Queue.Release)
	return &r
}

// Build builds a program, which the caller releases.
func (r *Raw) Build(source, options string) (cl.Program, error) {
	p, err := r.Context.ProgramFromSource(source)
	if err != nil {
		return 0, err
	}
	if err := p.Build(r.Device, options); err != nil {
		log, _ := p.Log(r.Device)
		p.Release()
		return 0, fmt.Errorf("%w\n%s", err, log)
	}
	return p, nil
}

// ArgInfo is what clGetKernelArgInfo says of one parameter.
type ArgInfo struct {
	Name, TypeName                  string
	Space                           string // "global", "local", "constant" or "private"
	Access                          string // "read_only", "write_only", "read_write" or ""
	Const, Restrict, Volatile, Pipe bool
}

// ArgInfo builds source and returns every kernel's parameters.
func (r *Raw) ArgInfo(source, options string) (map[string][]ArgInfo, error) {
	p, err := r.Build(source, "-cl-kernel-arg-info "+options)
	if err != nil {
		return nil, err
	}
	defer p.Release()
	names, err := p.KernelNames()
	if err != nil {
		return nil, err
	}
	all := map[string][]ArgInfo{}
	for _, name := range strings.FieldsFunc(names, func(c rune) bool { return c == ';' }) {
		if all[name], err = kernelArgs(p, name); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func kernelArgs(p cl.Program, name string) ([]ArgInfo, error) {
	k, err := p.NewKernel(name)
	if err != nil {
		return nil, err
	}
	defer k.Release()
	n, err := k.NumArgs()
	args := make([]ArgInfo, n)
	for i := range args {
		get := func(param cl.Param) []byte {
			b, e := k.ArgInfo(i, param)
			err = errors.Join(err, e)
			return append(b, 0, 0, 0, 0)
		}
		number := func(param cl.Param) uint32 { return binary.LittleEndian.Uint32(get(param)) }
		bits := number(0x1199)
		args[i] = ArgInfo{
			Name:     strings.TrimRight(string(get(0x119A)), "\x00"),
			TypeName: strings.TrimRight(string(get(0x1198)), "\x00"),
			Space:    map[uint32]string{0x119B: "global", 0x119C: "local", 0x119D: "constant", 0x119E: "private"}[number(0x1196)],
			Access:   map[uint32]string{0x11A0: "read_only", 0x11A1: "write_only", 0x11A2: "read_write"}[number(0x1197)],
			Const:    bits&1 != 0, Restrict: bits&2 != 0, Volatile: bits&4 != 0, Pipe: bits&8 != 0,
		}
	}
	return args, err
}

// Ulongs runs one work-item of a kernel whose only parameter is a
// __global ulong* of n elements, and returns them.
func (r *Raw) Ulongs(source, kernel string, n int) ([]uint64, error) {
	p, err := r.Build(source, "")
	if err != nil {
		return nil, err
	}
	defer p.Release()
	k, err := p.NewKernel(kernel)
	if err != nil {
		return nil, err
	}
	defer k.Release()
	m, err := r.Context.NewBuffer(cl.MemReadWrite, 8*n, nil)
	if err != nil {
		return nil, err
	}
	defer m.Release()
	out := make([]uint64, n)
	return out, errors.Join(
		r.Queue.Write(m, true, 0, 8*n, unsafe.Pointer(&out[0]), nil),
		k.SetArg(0, 8, unsafe.Pointer(&m)),
		r.Queue.Launch(k, &cl.Range{Dims: 1, Global: [3]int{1}, Local: [3]int{1}}, nil),
		r.Queue.Read(m, true, 0, 8*n, unsafe.Pointer(&out[0]), nil))
}
