package built

import (
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

// Windowed returns the copy of k that works on windows of its arrays; see clc.Unit.Windowed. large is as for Copy.
func (k *Kernel[D]) Windowed(large bool) (*Copy, error) {
	p, name := k.Program, clc.WindowedName(k.Sig.Name)
	c, v := &p.copies, variant{name, k.copyFlag(large)}
	c.mu.Lock()
	defer c.mu.Unlock()
	return once(&c.kernels, v, func() (*Copy, error) {
		program, err := once(&c.builds, v, func() (cl.Program, error) {
			text, err := p.Origin.Windowed(p, k.Sig.Name)
			if err != nil {
				return 0, err
			}
			return p.Origin.BuildCopy(p, text, v.flag)
		})
		if err != nil {
			return nil, err
		}
		params := len(k.Sig.Params)
		for _, param := range k.Sig.Params {
			if param.Type.Kind == sig.Pointer && param.Space == sig.Global {
				params++
			}
		}
		return k.newCopy(program, name, params)
	})
}
