package launch

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl/program"
)

// sourceKey is all that decides which kernel a call of Run means.
type sourceKey struct {
	source, options string
	device          *rt.Device
	selector, check string // from the environment, for the default device
}

// sources leads from a source straight to its kernel. It holds no program: when
// a device's cache drops one, the entry only stops working.
var sources = struct {
	sync.RWMutex
	kernels map[sourceKey]*Kernel
}{kernels: map[sourceKey]*Kernel{}}

// Run builds source once, runs its only kernel, and waits for the results.
// Build options may stand among the arguments.
func Run(source string, args ...any) error {
	key, keep := keyOf(source, args)
	sources.RLock()
	k := sources.kernels[key]
	sources.RUnlock()
	if keep && k != nil && k.kernel.Program.Enter() {
		k.kernel.Program.Touch()
		return k.runHeld(args)
	}
	return buildAndRun(key, keep, args)
}

// keyOf returns a call's key. keep is false if the key doesn't tell all.
func keyOf(source string, args []any) (key sourceKey, keep bool) {
	key.source, keep = source, true
	for _, v := range args {
		if o, ok := v.(program.Option); ok {
			s := option.Option(o).Set()
			key.options += option.Option(o).Key()
			keep = keep && s.Err == nil && len(s.Libraries) == 0
			if s.HasDevice {
				key.device, keep = s.Device.Device(), keep && s.Device.Open()
			}
		}
	}
	if key.device == nil {
		key.selector, key.check = os.Getenv("OCL_DEVICE"), os.Getenv("OCL_CHECK")
	}
	return key, keep
}

func buildAndRun(key sourceKey, keep bool, args []any) error {
	// Saved after the launch, a PoCL binary has the launch's code too.
	opts := []program.Option{program.Option(option.New(option.Set{SaveLater: true}))}
	for _, v := range args {
		if o, ok := v.(program.Option); ok {
			opts = append(opts, o)
		}
	}
	handle, err := program.Build(key.source, opts...)
	if err != nil {
		return err
	}
	defer (*rt.ProgramHandle)(handle).Close()
	p, err := (*rt.ProgramHandle)(handle).Acquire()
	if err != nil {
		return err
	}
	defer p.Origin.Save(p, nil)
	k, err := onlyKernel(p)
	if err != nil {
		p.Leave()
		return err
	}
	if keep && !p.Origin.Includes() {
		sources.Lock()
		if len(sources.kernels) >= 2*rt.MaxPrograms {
			clear(sources.kernels) // the programs stay built; only the shortcuts go
		}
		sources.kernels[key] = k
		sources.Unlock()
	}
	return k.runHeld(args)
}

func onlyKernel(p *rt.Program) (*Kernel, error) {
	switch len(p.Sigs.Heads()) {
	case 0:
		return nil, errors.New("ocl: the source has no kernel; declare one as __kernel void name(...)")
	case 1:
		return newKernel(p, p.Sigs.Heads()[0].Name, nil)
	}
	return nil, fmt.Errorf("ocl: the source has several kernels (%s); use ocl.Build, and Program.Run with a name", p.Names())
}
