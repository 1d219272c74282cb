package cbody

// Past these limits a kernel counts as not understood.
const (
	maxWalkDepth = 8192     // nested nodes, through calls
	maxSteps     = 8 << 20  // nodes walked for one kernel
	maxUnitSteps = 64 << 20 // and for all of a source's
	maxCalls     = 32       // ways of calling one function that are remembered
)

// Usage is sigparse.Usage, which documents it.
type Usage struct {
	Known   bool
	Why     string
	Dims    [3]bool
	Group   bool
	Grid    bool
	Extent  [3]bool
	IDBits  int
	IDValue [3]bool
}

// Use is sigparse.Use, which documents it.
type Use struct {
	Unused      bool
	ReadOnly    bool
	ByID        bool
	Always      bool
	Overwritten bool
	NoID        [3]bool
	Strides     [3]Stride
	Texel       string
}

// Linked describes a function that the source only declares.
type Linked func(name string) (Usage, bool)

// A dims is a set of dimensions, with bit d for get_global_id(d).
type dims uint8

const allDims dims = 7

func dimsOf(set [3]bool) (d dims) {
	for i, in := range set {
		if in {
			d |= 1 << i
		}
	}
	return d
}

func (d dims) array() [3]bool { return [3]bool{d&1 != 0, d&2 != 0, d&4 != 0} }

// facts gathers what a walk sees of one pointer parameter of the kernel.
type facts struct {
	elem        *ctype
	touched     bool
	strides     [3]Stride
	escaped     bool // a pointer into it went where it can't be followed
	other       bool // it is used in some way that isn't p[id]
	read        bool
	written     bool
	always      bool
	overwritten bool
	idBits      uint8  // the fewest among its uses as p[id]; 0 if there is none
	offsets     dims   // what its subscripts depend on
	texel       string // of an image: the suffix of the functions that read or write it
	mixed       bool   // and whether they have several
}

// Kernel analyses the kernel that d defines. There is a Use for each parameter if the Usage is Known.
func (u *Unit) Kernel(d *Decl, linked Linked) (Usage, []Use) {
	if d.fn == nil {
		return Usage{Why: "a declaration that isn't understood at " + u.src.Position(u.toks[d.Start]).String()}, nil
	}
	params := make([]facts, len(d.fn.typ.params))
	usage := u.analyze(d.fn, params, linked)
	if !usage.Known {
		return usage, nil
	}
	uses := make([]Use, len(params))
	for i, f := range params {
		if !f.mixed {
			uses[i].Texel = f.texel
		}
		if d.fn.params[i].typ.kind != pointerType || f.escaped {
			continue
		}
		byID := f.idBits > 0 && !f.other
		uses[i] = Use{
			Unused:      d.fn.params[i].mentions == 0,
			ReadOnly:    !f.written,
			ByID:        byID,
			Always:      f.always,
			Overwritten: byID && f.overwritten,
			NoID:        (allDims &^ f.offsets).array(),
			Strides:     f.strides,
		}
		if (byID || f.always) && (usage.IDBits == 0 || int(f.idBits) < usage.IDBits) {
			usage.IDBits = int(f.idBits)
		}
	}
	return usage, uses
}

// Function analyses all overloads of a library's function, for callers that won't see its body.
func (u *Unit) Function(name string, linked Linked) Usage {
	s := u.names[name]
	if s == nil || s.kind != functionSymbol {
		return Usage{Why: "the declaration of " + name + " isn't understood"}
	}
	all := Usage{Known: true}
	for _, fn := range s.funcs {
		one := u.analyze(fn, nil, linked)
		if !one.Known {
			return one
		}
		all.Dims = (dimsOf(all.Dims) | dimsOf(one.Dims)).array()
		all.Extent = (dimsOf(all.Extent) | dimsOf(one.Extent)).array()
		all.IDValue = (dimsOf(all.IDValue) | dimsOf(one.IDValue)).array()
		all.Group, all.Grid = all.Group || one.Group, all.Grid || one.Grid
	}
	return all
}

// analyze walks a function until nothing more is found to depend on an id. A loop can carry a dependence
// back to code that has already been walked, hence the passes.
func (u *Unit) analyze(fn *function, params []facts, linked Linked) Usage {
	w := walker{Unit: u, linked: linked, limit: min(u.steps+maxSteps, maxUnitSteps), first: u.epoch + 1}
	args := make([]value, len(fn.typ.params))
	for i := range params {
		if typ := fn.typ.params[i].typ; typ.kind == pointerType {
			args[i] = value{param: &params[i], elem: typ.elem, exact: true}
		} else if typ == image {
			args[i] = value{param: &params[i], elem: unknown}
		} else if typ.bits > 0 {
			args[i].factor = Stride{Times: 1, Param: int16(i) + 1}
		}
	}
	why := catch(func() {
		for w.changed = true; w.changed; {
			u.epoch++
			w.changed, w.loaded = false, false
			for i := range params {
				params[i] = facts{elem: args[i].elem}
			}
			w.leak(w.enter(fn, args, fn.at).dims)
		}
	})
	if why != "" {
		return Usage{Why: why}
	}
	return Usage{Known: true, Dims: w.asked.array(), Group: w.group, Grid: w.grid, Extent: w.extent.array(), IDValue: w.leaked.array()}
}
