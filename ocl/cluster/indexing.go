package cluster

import (
	"reflect"

	"github.com/oclrun/oclrun/internal/binding"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

// checkIndexing refuses a kernel whose results would depend on where the cuts are.
func (p *plan) checkIndexing() error {
	const remedy = "every part's ids start at 0, so give the kernel an integer parameter for cluster.Start(), and add that wherever it needs the id in the whole"
	u, knowsStart := p.sig.Usage, p.has(binding.Start)
	switch {
	case !u.Known && !knowsStart:
		return p.errorf("the kernel can't be analysed (%s); %s", u.Why, remedy)
	case u.Extent[p.dim]:
		return p.errorf("the kernel asks for the global size or the number of groups in dimension %d, which would be that of a part; pass it as a number", p.dim)
	case u.IDValue[p.dim] && !knowsStart:
		return p.errorf("the kernel uses its id for more than indexing split arguments; %s", remedy)
	}
	for i, b := range p.Args {
		name, use := p.sig.Params[i].Name, p.sig.Params[i].Use
		if b.Codec == nil || use.Unused || b.Rows == 0 {
			continue
		}
		switch stride, row := p.evaluate(use.Strides[p.dim]), b.Count/b.Rows; {
		case !b.Split && (stride != 0 || u.Known && !use.NoID[p.dim] && !knowsStart):
			return p.errorf("the kernel indexes %s, which isn't split, by its id; wrap it in cluster.Split, or else: %s", name, remedy)
		case !b.Split:
		case stride != 0 && stride*p.per != row:
			return p.errorf("%s has %d elements a row, but the kernel moves on by %d for each row of the global size %v; cut another dimension, or transpose it", name, row, stride*p.per, p.Global)
		case use.NoID[p.dim]:
			return p.errorf("%s is split, but its subscripts don't depend on the id, so a work-item may reach outside its part; pass it whole", name)
		case stride == 0 && !b.Vouched:
			return p.errorf("%s is split, but isn't provably indexed as [id] or [id * rowLength + column], so a work-item may reach outside its part; "+
				"use cluster.Halo(v, n) for neighbours, or cluster.Halo(v, 0) if it does keep to its own rows", name)
		}
	}
	return nil
}

// evaluate returns a stride's value in this launch, or 0 if that isn't known.
func (p *plan) evaluate(s sigparse.Stride) int {
	switch {
	case s.Global > 0 && int(s.Global) <= len(p.Global):
		return int(s.Times) * p.Global[s.Global-1]
	case s.Param > 0:
		given := p.Args[s.Param-1].Value
		if _, varies := given.(binding.Placeholder); varies {
			return 0
		}
		switch v := reflect.ValueOf(given); {
		case v.CanInt():
			return int(s.Times) * int(v.Int())
		case v.CanUint():
			return int(s.Times) * int(v.Uint())
		}
		return 0
	}
	return int(s.Times)
}
