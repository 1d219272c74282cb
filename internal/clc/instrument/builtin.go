package instrument

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// A builtinCall is a call of a built-in function whose arguments have been evaluated.
type builtinCall struct {
	*syntax.Call
	args []pointer // of one that isn't a pointer, only the text is set
}

func (c *builtinCall) spell() string {
	texts := make([]string, len(c.args))
	for i, arg := range c.args {
		texts[i] = arg.text
	}
	return c.Func.Name + "(" + strings.Join(texts, ", ") + ")"
}

// callBuiltin returns the value of a call that may be of a built-in function.
func (s *steps) callBuiltin(e *syntax.Call) string {
	name := e.Func.Name
	reachesMemory := slices.ContainsFunc(e.Args, func(arg syntax.Expr) bool {
		kind := s.TypeOf(arg).Value().Kind
		return kind == sig.Pointer || kind == sig.Image
	})
	accessor := s.accessor(name, len(e.Args))
	switch {
	case strings.HasPrefix(name, "__builtin_") && s.isSteadyIntrinsic(e):
		return s.spell(e)
	case accessor == nil && (!reachesMemory || isHarmless(name)):
		return s.parts(e)
	case accessor == nil || s.Callee(e) != nil:
		refuse(e.At, "a call of "+name+", whose accesses aren't known,")
	}
	return accessor(e)
}

// isSteadyIntrinsic reports whether a call is of an intrinsic that evaluates no argument.
func (s *steps) isSteadyIntrinsic(e *syntax.Call) bool {
	_, isOffset := s.OffsetOf(e)
	return isOffset || e.Func.Name == "__builtin_constant_p"
}

// isHarmless reports whether a function makes no access that can fail, through the pointers or images that it takes.
func isHarmless(name string) bool {
	switch name {
	case "printf", "prefetch", "wait_group_events", "get_fence", "to_global", "to_local", "to_private":
		return true
	}
	return strings.HasPrefix(name, "get_image_")
}

// isCollective reports whether a function's result comes from other work-items.
func isCollective(name string) bool {
	return strings.HasPrefix(name, "work_group_") || strings.HasPrefix(name, "sub_group_")
}

// accessor returns the method that checks a call of a standard function which accesses memory, or nil.
func (s *steps) accessor(name string, args int) func(*syntax.Call) string {
	if !types.IsStandard(name) {
		return nil
	}
	switch family, _, _ := strings.Cut(name, "_"); {
	case strings.HasPrefix(name, "vload") && args == 2, strings.HasPrefix(name, "vstore") && args == 3:
		return s.vectorAccess
	case name == "async_work_group_copy" && args == 4, name == "async_work_group_strided_copy" && args == 5:
		return s.asyncCopy
	case (strings.HasPrefix(name, "read_image") || strings.HasPrefix(name, "write_image")) && args >= 2:
		return s.imageAccess
	case family == "atom", family == "atomic" && name != "atomic_work_item_fence":
		return s.elementAccess
	}
	switch name {
	case "fract", "frexp", "lgamma_r", "modf", "remquo", "sincos":
		return s.elementAccess
	}
	return nil
}

// evaluate evaluates a call's arguments, which happens even if the call is left out. The given ones must be pointers.
func (s *steps) evaluate(e *syntax.Call, pointers ...int) *builtinCall {
	c := &builtinCall{Call: e, args: make([]pointer, len(e.Args))}
	for i, arg := range e.Args {
		switch t := s.TypeOf(arg).Value(); {
		case t.Kind == sig.Pointer || slices.Contains(pointers, i):
			c.args[i] = s.heldPointer(arg)
		case hasBounds(t):
			c.args[i].text = s.spell(arg) // no variable can hold an image or a sampler
		default:
			c.args[i].text = s.hold(arg, s.value(arg))
		}
	}
	return c
}

func (s *steps) siteOf(c *builtinCall, arg int, write bool) int {
	return s.site(c.Func.At, Site{Write: write, Through: s.quote(c.Args[arg])})
}

// elementAccess checks a function that touches one element through each of its pointers, as the atomic ones do.
func (s *steps) elementAccess(e *syntax.Call) string {
	main := len(e.Args) - 1
	if strings.HasPrefix(e.Func.Name, "atom") {
		main = 0
	}
	c := s.evaluate(e, main)
	write := !strings.HasPrefix(e.Func.Name, "atomic_load")
	var checks []string
	for i, p := range c.args {
		if p.bounds != "" {
			site, at := s.siteOf(c, i, write), address(p.space, p.text)
			checks = append(checks, s.near(site, p)...)
			checks = append(checks, check("inside", site, p.bounds, at, "sizeof(*"+p.text+")"), check("aligned", site, p.bounds, at, "__alignof__(*"+p.text+")"))
		}
	}
	return s.guarded(checks, s.TypeOf(e), c.spell(), func(inner *steps, _ string) { inner.watchElement(c, main) })
}

// vectorAccess checks vloadN, vstoreN and their forms for half.
func (s *steps) vectorAccess(e *syntax.Call) string {
	last := len(e.Args) - 1
	c, write := s.evaluate(e, last), last == 2
	p, offset := c.args[last], "(ulong)"+c.args[last-1].text
	stem, _, _ := strings.Cut(e.Func.Name, "_rt")
	kind := strings.TrimRight(stem, "0123456789")
	lanes, _ := strconv.Atoi(cmp.Or(stem[len(kind):], "1"))
	element := "sizeof(*" + p.text + ")"
	if strings.HasSuffix(kind, "_half") {
		element = "2"
	}
	stride, alignment := lanes, element
	if strings.HasSuffix(kind, "a_half") {
		stride = lanes + bit(lanes == 3)
		alignment, s.Unprovable = fmt.Sprint(2*stride), true
	}
	at := s.declare("ulong", fmt.Sprintf("%s + %s * %d * %s", address(p.space, p.text), offset, stride, element))
	site := s.siteOf(c, last, write)
	checks := append(s.near(site, p),
		check("near", site, p.bounds, offset),
		check("inside", site, p.bounds, at, fmt.Sprint(lanes, " * ", element)),
		check("aligned", site, p.bounds, at, alignment),
	)
	return s.guarded(checks, s.TypeOf(e), c.spell(), func(inner *steps, _ string) {
		if write {
			inner.watchVector(c, kind, lanes, at)
		}
	})
}

// asyncCopy checks a copy between global and local memory. A bad one copies nothing, since the whole group must make the call.
func (s *steps) asyncCopy(e *syntax.Call) string {
	c := s.evaluate(e, 0, 1)
	count := &c.args[2].text
	var checks []string
	for _, i := range []int{1, 0} {
		p, stride := c.args[i], "1"
		if len(c.args) == 5 && p.space != types.Local {
			stride = c.args[3].text
		}
		site, at := s.siteOf(c, i, i == 0), address(p.space, p.text)
		checks = append(checks, check("copies", site, p.bounds, at, "sizeof(*"+p.text+")", *count, stride), check("aligned", site, p.bounds, at, "__alignof__(*"+p.text+")"))
	}
	*count = s.declare("size_t", fmt.Sprintf("%s ? %s : 0", strings.Join(checks, " && "), *count))
	s.watchCopy(c)
	return c.spell()
}
