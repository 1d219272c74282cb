package launch

import (
	"errors"
	"fmt"

	"github.com/oclrun/oclrun/internal/config"
	"github.com/oclrun/oclrun/internal/exec"
	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/built"
	"github.com/oclrun/oclrun/ocl/program"
)

// Run builds source once, runs its only kernel, and waits for the results.
// Build options may stand among the arguments. Program-scope variables start at
// their initial values in each call.
func Run(source string, args ...any) error {
	call, dev, keep := callOf(source, args)
	if keep && dev != nil {
		if cached := dev.Programs.Enter(call); cached != nil {
			return exec.KernelOf(cached, face).RunHeld(args, plan.Source)
		}
	}
	return buildAndRun(call, keep, args)
}

// callOf returns all that decides which kernel a call of Run means. dev is nil
// for a default device that isn't open yet. keep is false if they don't tell all.
func callOf(source string, args []any) (call built.Call, dev *rt.Device, keep bool) {
	call.Source, keep = source, true
	for _, v := range args {
		o, ok := v.(program.Option)
		if !ok {
			continue
		}
		s := option.Option(o).Set()
		call.Options += option.Option(o).Key()
		if s.Err != nil || len(s.Libraries) > 0 || s.HasDevice && !s.Device.Open() {
			keep = false
		}
		if s.HasDevice {
			dev = s.Device.Device()
		}
	}
	if dev == nil {
		dev = rt.Process.Default(config.Device())
	}
	return call, dev, keep
}

func buildAndRun(call built.Call, keep bool, args []any) error {
	// Saved after the launch, a PoCL binary has the launch's code too.
	opts := []program.Option{program.Option(option.New(option.Set{SaveLater: true}))}
	for _, v := range args {
		if o, ok := v.(program.Option); ok {
			opts = append(opts, o)
		}
	}
	handle, err := program.Build(call.Source, opts...)
	if err != nil {
		return err
	}
	defer (*rt.ProgramHandle)(handle).Close()
	p, err := (*rt.ProgramHandle)(handle).Acquire()
	if err != nil {
		return err
	}
	defer p.Origin.Save(p, nil)
	cached, err := onlyKernel(p)
	if err != nil {
		p.Leave()
		return err
	}
	if keep && !p.Private && !p.Origin.LooksForFiles() {
		p.Dev.Programs.Remember(call, cached)
	}
	return exec.KernelOf(cached, face).RunHeld(args, plan.Source)
}

func onlyKernel(p *rt.Program) (*rt.Kernel, error) {
	switch len(p.Sigs.Heads()) {
	case 0:
		return nil, errors.New("ocl: the source has no kernel; declare one as __kernel void name(...)")
	case 1:
		return cachedKernel(p, p.Sigs.Heads()[0].Name)
	}
	return nil, fmt.Errorf("ocl: the source has several kernels (%s); use ocl.Build, and Program.Run with a name", p.Names())
}
