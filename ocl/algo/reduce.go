package algo

import (
	"fmt"
	"reflect"

	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// Reduce evaluates an OpenCL C expression for each element of the arrays in vars, as Map would, and combines the values:
//
//	algo.Reduce("x*y", "a + b", float32(0), algo.Vars{"x": x, "y": y})
//
// combine is an expression in a and b, which may also use the variables that are passed by value. It must be
// associative, and identity must change nothing under it. It needn't commute: a always comes from earlier elements
// than b. The values are combined in a balanced tree, so a sum is pairwise. With no elements the result is identity.
//
// T is a number, a bool, a complex number, a vector or a struct, of at most 512 bytes. The texts know it as T.
func Reduce[T any](value, combine string, identity T, vars Vars, opts ...ocl.BuildOption) (T, error) {
	return returning("Reduce", func(p *T) error { return reduce(at(p), value, combine, identity, vars, opts) })
}

// ReduceInto is Reduce with the result left in dst, which has one element. It waits only for host arrays.
func ReduceInto[T any](dst *buffers.Buffer[T], value, combine string, identity T, vars Vars, opts ...ocl.BuildOption) error {
	r := into(dst)
	if r.buffer.err != nil {
		return blame("ReduceInto", fmt.Errorf("dst: %w", r.buffer.err))
	}
	return blame("ReduceInto", reduce(r, value, combine, identity, vars, opts))
}

func reduce[T any](r result, value, combine string, identity T, vars Vars, opts []ocl.BuildOption) error {
	total := reflect.TypeFor[T]()
	if err := layout.Plain(total); err != nil {
		return fmt.Errorf("the type of the identity: %w", err)
	}
	list, err := variablesOf(vars)
	if err != nil {
		return err
	}
	n, err := commonLength(list)
	if err != nil {
		return err
	}
	return onDeviceOf(list, opts, r.buffer, func(c *call) error {
		if r.buffer != nil && r.buffer.mem.Dev != c.dev {
			return fmt.Errorf("dst is on another device (%s) than the call (%s)", r.buffer.mem.Dev.Info.Name, c.dev.Info.Name)
		}
		u := c.newUserCode(list, total, opts, text{"value", value}, text{"combine", combine})
		u.resultInBuffer = r.buffer != nil
		p, err := u.program("reduce", false, u.buildReduce)
		if err != nil {
			return err
		}
		params := append([]any{asParam(identity)}, u.args(false)...)
		return explainLaunch(c.fold(fold{program: p, n: n, inputs: u.args(true), params: params, onHost: onHost(list)}, r))
	})
}

func (u *userCode) buildReduce(s *source) (*program, error) {
	u.elementFunction(s, u.total.name, u.texts[0])
	u.combineFunction(s, u.texts[1])
	if err := u.endOfUsersCode(s); err != nil {
		return nil, err
	}
	u.defineInputs(s)
	u.defineOperator(s)
	s.define("RESULT", "T")
	s.define("finish(result, total)", "*(result) = (total)")
	return s.buildFoldIn(s.tilingFor(u.total.size), u.total.size)
}

// ScanWith is Scan with an operator of the caller's: dst[i] combines src[0] to src[i].
// T, combine and identity are as for Reduce.
//
//	algo.ScanWith(peaks, x, "max(a, b)", math.MinInt32)
func ScanWith[T any](dst, src *buffers.Buffer[T], combine string, identity T, opts ...ocl.BuildOption) error {
	return blame("ScanWith", scanWith(output("dst", dst), input("src", src), combine, identity, opts, false))
}

// ExclusiveScanWith is ScanWith with src[i] itself left out of dst[i], so dst[0] is identity.
func ExclusiveScanWith[T any](dst, src *buffers.Buffer[T], combine string, identity T, opts ...ocl.BuildOption) error {
	return blame("ExclusiveScanWith", scanWith(output("dst", dst), input("src", src), combine, identity, opts, true))
}

func scanWith(dst, src *array, combine string, identity any, opts []ocl.BuildOption, exclusive bool) error {
	return scanning(dst, src, func(c *call) error {
		programs := func(singlePass bool) (*program, error) {
			u := c.newUserCode(nil, src.mem.Elem, opts, text{"combine", combine})
			u.resultInBuffer = true
			return u.program("scan with", singlePass, func(s *source) (*program, error) { return u.buildScanWith(s, singlePass) })
		}
		sc := &scanner{program: programs, size: int(src.mem.Elem.Size()), params: []any{asParam(identity)}}
		return c.scan(sc, dst.arg, src.arg, src.n, exclusive)
	})
}

func (u *userCode) buildScanWith(s *source, singlePass bool) (*program, error) {
	u.combineFunction(s, u.texts[0])
	if err := u.endOfUsersCode(s); err != nil {
		return nil, err
	}
	u.defineOperator(s)
	s.define("INPUTS", "__global const void *x")
	s.define("value(i)", "(((__global const T *)x)[i])")
	s.define("store(dst, i, total)", "((__global T *)(dst))[i] = (total)")
	s.define("RESULT", "void")
	s.define("finish(result, total)", "")
	return s.buildScan(u.total.size, singlePass)
}
