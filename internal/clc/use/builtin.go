package use

import (
	"strings"

	"github.com/oclrun/oclrun/internal/clc/ir"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// builtin walks a call of a function that the source doesn't declare.
func (w *walker) builtin(in *ir.Instr, args []value) value {
	name := in.Name
	if v, ok := w.workItemFunction(name, args); ok {
		return v
	}
	switch {
	case !isKnown(name):
		w.fail(in.At(), "a call of "+name)
	case isCollective(name):
		w.group = true
		if strings.HasPrefix(name, "get_") {
			w.asked |= 1
		}
	case hasPrefix(name, "convert_", "mad24", "mul24"):
		var d dims
		for _, a := range args {
			d |= w.number(a)
		}
		return value{dims: d}
	case strings.HasPrefix(name, "vload") && len(args) == 2:
		return w.transfer(args[1], in.Args[1].Type, args[0], nil, false)
	case strings.HasPrefix(name, "vstore") && len(args) == 3:
		return w.transfer(args[2], in.Args[2].Type, args[1], args[:1], true)
	case hasPrefix(name, "atomic_", "atom_") && len(args) > 0:
		return w.transfer(args[0], in.Args[0].Type, value{}, args[1:], true)
	}
	return w.unknownCall(args)
}

// workItemFunction walks a call of get_global_id or one of its kin, and reports false for any other name.
func (w *walker) workItemFunction(name string, args []value) (v value, ok bool) {
	switch name {
	case "get_global_id":
		v.dims = w.dimension(args)
		if v.dims == 1 {
			v.idBits = 64
		}
		if v.dims != allDims {
			v.strides[v.dims/2], v.product = unit, true
		}
	case "get_group_id":
		w.group = true
		v.dims = w.dimension(args) // it is the global id, divided
	case "get_num_groups":
		w.group = true
		w.extent |= w.dimension(args)
		v = w.aboutDimension(args)
	case "get_local_id", "get_local_size", "get_enqueued_local_size":
		w.group = true
		v = w.aboutDimension(args)
	case "get_global_size":
		d := w.dimension(args)
		w.grid = true
		w.extent |= d
		v = w.aboutDimension(args)
		if d != allDims {
			v.factor = sig.Stride{Times: 1, Global: int8(d/2) + 1}
		}
	case "get_global_offset":
		w.grid = true
		v = w.aboutDimension(args)
	case "get_work_dim":
		w.grid = true
	case "get_global_linear_id":
		w.grid, w.asked, w.extent = true, allDims, allDims
		v.dims = allDims
	case "get_local_linear_id":
		w.group, w.asked = true, allDims
	default:
		return v, false
	}
	return v, true
}

// transfer walks a built-in function that reads or writes through one pointer, and doesn't keep it.
func (w *walker) transfer(pointer value, t *types.Type, offset value, data []value, writes bool) value {
	elem := types.Unknown
	if t.Kind == sig.Pointer {
		elem = t.Elem
	}
	pointer.exact = false
	pl := w.element(pointer, value{dims: w.number(offset)}, elem)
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
