package built

import (
	"fmt"
	"sync"
	"unique"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc/instrument"
	"github.com/oclrun/oclrun/internal/rt/queue"
)

// Checked mode launches a copy of a kernel that checks its accesses. Each copy is built when it is first needed,
// as a program of its own. The kernels of a private program share one, since they share its variables.

// A Copy is a kernel's instrumented or Windowed copy, and lives as long as the kernel's program.
type Copy struct {
	Object                *queue.Kernel
	MaxGroup, LocalMemory int
}

// copies is the copies that a Program has made. Failures are kept too.
type copies struct {
	mu      sync.Mutex
	sources map[string]attempt[*instrument.Program] // guarded by mu: by kernel, or "" for all
	builds  map[variant]attempt[cl.Program]         // guarded by mu
	kernels map[variant]attempt[*Copy]              // guarded by mu
}

// A variant is a kernel's name, or "" for all, and a further flag for its build.
type variant struct{ name, flag string }

type attempt[T any] struct {
	result T
	err    error
}

// once returns what try gave when it was first called for a key.
func once[K comparable, T any](attempts *map[K]attempt[T], key K, try func() (T, error)) (T, error) {
	a, tried := (*attempts)[key]
	if !tried {
		if *attempts == nil {
			*attempts = map[K]attempt[T]{}
		}
		a.result, a.err = try()
		(*attempts)[key] = a
	}
	return a.result, a.err
}

// Instrumented returns the source of k's copy, or why there can be none.
func (k *Kernel[D]) Instrumented() (*instrument.Program, error) {
	k.Program.copies.mu.Lock()
	defer k.Program.copies.mu.Unlock()
	source, err := k.instrumented()
	if err == nil && k.Program.Private { // all its kernels run as copies, or none does
		_, err = k.buildCopy(k.copyFlag(true))
	}
	return source, err
}

// Copy returns k's copy. large says that it must run in groups of more than k.MaxGroup work-items.
func (k *Kernel[D]) Copy(large bool) (*Copy, error) {
	c, flag := &k.Program.copies, k.copyFlag(large)
	c.mu.Lock()
	defer c.mu.Unlock()
	return once(&c.kernels, variant{k.Sig.Name, flag}, func() (*Copy, error) {
		program, err := k.buildCopy(flag)
		if err != nil {
			return nil, err
		}
		return k.newCopy(program, instrument.EntryName(k.Sig.Name), instrument.Params(k.Sig))
	})
}

func (k *Kernel[D]) copyFlag(large bool) string {
	if large || k.Program.Private {
		return k.Program.cache.dev.Traits.FewerRegisters
	}
	return ""
}

// sourceName is the key of k's instrumented source.
func (k *Kernel[D]) sourceName() string {
	if k.Program.Private {
		return ""
	}
	return k.Sig.Name
}

func (k *Kernel[D]) instrumented() (*instrument.Program, error) {
	p := k.Program
	return once(&p.copies.sources, k.sourceName(), func() (*instrument.Program, error) {
		if !p.Private {
			return p.Origin.Instrument(p, []string{k.Sig.Name})
		}
		var names []string
		for _, head := range p.Sigs.Heads() {
			names = append(names, head.Name)
		}
		return p.Origin.Instrument(p, names)
	})
}

func (k *Kernel[D]) buildCopy(flag string) (cl.Program, error) {
	p := k.Program
	return once(&p.copies.builds, variant{k.sourceName(), flag}, func() (cl.Program, error) {
		source, err := k.instrumented()
		if err != nil {
			return 0, err
		}
		return p.Origin.BuildCopy(p, source.Text, flag)
	})
}

func (k *Kernel[D]) newCopy(program cl.Program, name string, want int) (*Copy, error) {
	dev := k.Program.cache.dev
	h, err := program.NewKernel(name)
	if err != nil {
		return nil, err
	}
	params, group, local, err := describe(h, dev.ID)
	if err == nil && params != want {
		err = fmt.Errorf("the driver's copy has %d parameters, not %d", params, want)
	}
	if err != nil {
		h.Release()
		return nil, err
	}
	code := queue.Code{Program: unique.Make([32]byte(k.Program.key)), Kernel: name}
	return &Copy{Object: queue.NewKernel(h, params, code, nil), MaxGroup: group, LocalMemory: local}, nil
}

func (c *copies) free() {
	for _, k := range c.kernels {
		if k.err == nil {
			k.result.Object.Free()
		}
	}
	for _, b := range c.builds {
		b.result.Release()
	}
}
