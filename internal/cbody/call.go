package cbody

import (
	"slices"
	"strings"
)

// A call is one way in which a function has been walked. Walking it so again would add nothing.
type call struct {
	args               []value
	certain, unordered bool
	result             value
}

func (w *walker) call(n *node) value {
	name := w.toks[n.at].Text
	var few [4]value
	args := few[:0]
	for a := n.a; a != nil; a = a.next {
		args = append(args, w.operand(a))
	}
	switch s := n.sym; {
	case s == nil:
		if _, ok := w.linked(name); ok {
			return w.external(name, args, n.at)
		}
		return w.builtin(name, args, n.at)
	case asksAboutWorkItem(name):
		w.failAt(n.at, "a call of the source's own "+name)
	case s.overloaded || mayBeBuiltin(name):
		// Any overload may be the one that is called, or a built-in function of the same name.
		w.branch(0)
		d := w.unknownCall(args).dims
		for _, fn := range s.funcs {
			if len(fn.typ.params) == len(args) {
				d |= w.number(w.enter(fn, args, n.at))
			}
		}
		w.merge()
		return value{dims: d}
	}
	return w.enter(n.sym.funcs[0], args, n.at)
}

// enter walks a call of one of the source's functions.
func (w *walker) enter(fn *function, args []value, at int) value {
	if fn.open == 0 {
		return w.external(fn.name, args, at)
	}
	if w.parseBody(fn); fn.why != "" {
		panic(failure(fn.why))
	}
	switch {
	case fn.active:
		w.failAt(at, "a recursive call of "+fn.name)
	case len(args) != len(fn.params):
		w.failAt(at, "a call of "+fn.name+" with another number of arguments")
	case fn.epoch != w.epoch:
		fn.epoch, fn.calls = w.epoch, fn.calls[:0]
	}
	certain, unordered := w.certain(), w.unordered > 0
	for i := range fn.calls {
		if c := &fn.calls[i]; c.certain == certain && c.unordered == unordered && slices.Equal(c.args, args) {
			return c.result
		}
	}

	fn.active = true
	defer func() { fn.active = false }()
	caller, left := w.frame, w.left
	f := &frame{fn: fn, level: len(w.branches)}
	w.frame = f
	w.group = w.group || fn.local
	for i, s := range fn.params {
		w.begin(&s.state)
		w.set(s, args[i])
	}
	w.eval(fn.body)
	if fn.firstGoto != 0 {
		f.result.dims |= w.memory() // any condition may decide which return is taken
	}
	w.frame, w.left = caller, left
	if caller != nil && len(fn.calls) < maxCalls {
		fn.calls = append(fn.calls, call{slices.Clone(args), certain, unordered, f.result})
	}
	return f.result
}

func (w *walker) external(name string, args []value, at int) value {
	usage, ok := w.linked(name)
	switch {
	case !ok:
		w.failAt(at, "a call of "+name+", which is declared but not defined,")
	case !usage.Known:
		w.failAt(at, "a call of "+name+" (with "+usage.Why+")")
	}
	w.asked |= dimsOf(usage.Dims)
	w.extent |= dimsOf(usage.Extent)
	w.group, w.grid = w.group || usage.Group, w.grid || usage.Grid
	w.leak(dimsOf(usage.IDValue))
	return w.unknownCall(args)
}

// unknownCall stands for a function that may do anything with its arguments.
func (w *walker) unknownCall(args []value) value {
	for _, a := range args {
		w.leak(w.number(a))
	}
	return value{dims: w.memory()}
}

// builtin walks a call of a function that the source doesn't declare.
func (w *walker) builtin(name string, args []value, at int) value {
	switch name {
	case "get_global_id":
		d := w.dimension(args)
		v := value{dims: d}
		if d == 1 {
			v.idBits = 64
		}
		if d != allDims {
			v.strides[d/2], v.product = unit, true
		}
		return v
	case "get_group_id":
		w.group = true
		return value{dims: w.dimension(args)} // it is the global id, divided
	case "get_num_groups":
		w.group, w.extent = true, w.extent|w.dimension(args)
		return w.aboutDimension(args)
	case "get_local_id", "get_local_size", "get_enqueued_local_size":
		w.group = true
		return w.aboutDimension(args)
	case "get_global_size":
		d, v := w.dimension(args), w.aboutDimension(args)
		if w.grid, w.extent = true, w.extent|d; d != allDims {
			v.factor = Stride{Times: 1, Global: int8(d/2) + 1}
		}
		return v
	case "get_global_offset":
		w.grid = true
		return w.aboutDimension(args)
	case "get_work_dim":
		w.grid = true
		return value{}
	case "get_global_linear_id":
		w.grid, w.asked, w.extent = true, allDims, allDims
		return value{dims: allDims}
	case "get_local_linear_id":
		w.group, w.asked = true, allDims
		return value{}
	}
	switch {
	case isCollective(name):
		if w.group = true; strings.HasPrefix(name, "get_") {
			w.asked |= 1
		}
	case asksAboutWorkItem(name), name == "enqueue_kernel", name == "enqueue_marker",
		strings.HasPrefix(name, "get_") && !hasPrefix(name, "get_image_", "get_pipe_", "get_fence"),
		strings.HasPrefix(name, "_") && !isHarmless(name):
		w.failAt(at, "a call of "+name)
	case hasPrefix(name, "convert_", "mad24", "mul24"):
		var d dims
		for _, a := range args {
			d |= w.number(a)
		}
		return value{dims: d}
	case strings.HasPrefix(name, "vload") && len(args) == 2:
		return w.transfer(args[1], args[0], nil, false)
	case strings.HasPrefix(name, "vstore") && len(args) == 3:
		return w.transfer(args[2], args[1], args[:1], true)
	case hasPrefix(name, "read_image", "write_image") && len(args) > 0 && args[0].param != nil:
		_, texel, _ := strings.Cut(name, "_image")
		if texel == "h" { // half serves the same formats as float
			texel = "f"
		}
		f := args[0].param
		f.texel, f.mixed = texel, f.mixed || f.texel != "" && f.texel != texel
	case hasPrefix(name, "atomic_", "atom_") && len(args) > 0:
		return w.transfer(args[0], value{}, args[1:], true)
	}
	return w.unknownCall(args)
}

// transfer walks a built-in function that reads or writes through one pointer, and doesn't keep it.
func (w *walker) transfer(pointer, offset value, data []value, writes bool) value {
	pointer.exact = false
	pl := w.element(pointer, value{dims: w.number(offset)})
	if pl.param != nil {
		w.touch(pl)
		pl.param.written = pl.param.written || writes
	}
	return w.unknownCall(data)
}

// dimension records, and returns, the dimensions that a work-item function may be asked about.
func (w *walker) dimension(args []value) dims {
	d := allDims
	if len(args) == 1 && args[0].small != notSmall {
		d = 1 << (args[0].small - zero)
	} else {
		w.unknownCall(args)
	}
	w.asked |= d
	return d
}

func (w *walker) aboutDimension(args []value) value {
	if w.dimension(args) == allDims {
		return value{dims: w.memory()}
	}
	return value{}
}

func hasPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
}

func isCollective(name string) bool {
	return name == "barrier" || name == "wait_group_events" ||
		strings.Contains(name, "work_group") || strings.Contains(name, "sub_group")
}

func asksAboutWorkItem(name string) bool {
	switch name {
	case "get_global_id", "get_group_id", "get_local_id", "get_local_size", "get_enqueued_local_size", "get_num_groups",
		"get_global_size", "get_global_offset", "get_work_dim", "get_global_linear_id", "get_local_linear_id",
		"barrier", "wait_group_events":
		return true
	}
	return hasPrefix(name, "work_group_", "sub_group_", "async_work_group_", "get_sub_group_")
}

// mayBeBuiltin reports whether a function of the source's has the name of a built-in one that takes
// integers or pointers. Those are overloaded, so a call may go to either.
func mayBeBuiltin(name string) bool {
	switch name {
	case "abs", "abs_diff", "add_sat", "sub_sat", "hadd", "rhadd", "clamp", "clz", "ctz", "mad_hi", "mad_sat", "max", "min",
		"mul_hi", "rotate", "upsample", "popcount", "mad24", "mul24", "select", "bitselect", "any", "all",
		"fract", "frexp", "lgamma_r", "modf", "remquo", "sincos", "prefetch", "printf":
		return true
	}
	if rest, ok := strings.CutPrefix(name, "convert_"); ok {
		typ, _, _ := strings.Cut(rest, "_")
		return builtinType(typ) != nil
	}
	return hasPrefix(name, "vload", "vstore", "atomic_", "atom_")
}

// isHarmless reports whether a compiler intrinsic only computes a result from its arguments.
func isHarmless(name string) bool {
	rest, ok := strings.CutPrefix(name, "__builtin_")
	return ok && (hasPrefix(rest, "expect", "clz", "ctz", "popcount", "bswap", "bitreverse", "rotate", "fabs", "fma",
		"sqrt", "inf", "nan", "huge_val", "isnan", "isinf", "shufflevector", "prefetch"))
}
