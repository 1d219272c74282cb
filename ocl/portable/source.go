package portable

import (
	"maps"
	"slices"

	"github.com/oclrun/oclrun/ocl/sigparse"
)

// pragmas checks the extensions that the source enables.
func (c *checker) pragmas() {
	for _, p := range c.src.Pragmas {
		if len(p.Args) != 5 || p.Args[0].Text != "OPENCL" || p.Args[1].Text != "EXTENSION" || p.Args[4].Text != "enable" {
			continue
		}
		n := extension(p.Args[2].Text)
		switch {
		case n.macro == "all":
			continue
		case n.macro == needDouble.macro:
			n = needDouble
		case n.macro == needHalf.macro:
			n = needHalf
		case atomicsExtension.MatchString(n.macro):
			n.rule = "atomics"
		}
		// A pragma alone is only a warning, and a use says more.
		if _, used := c.first[n.rule+" "+n.macro]; !used {
			c.require(sigparse.Position(c.src.Position(p.Args[2])), "the pragma", n)
		}
	}
}

func (c *checker) variadicMacros() {
	for _, name := range c.src.Variadic() {
		if c.version < 300 {
			c.report(sigparse.Position(c.src.Position(name)), "version", "macro "+name.Text, "the variadic macro %s needs OpenCL 3.0", name.Text)
		}
	}
}

// recursion reports each call that closes a cycle.
func (c *checker) recursion() {
	const active, done = 1, 2
	state, overloads := map[string]int{}, map[string]int{}
	for i := range c.unit.Decls {
		if d := &c.unit.Decls[i]; d.Body {
			for _, name := range c.functionNames(d) {
				overloads[name]++
			}
		}
	}
	var visit func(name string)
	visit = func(name string) {
		state[name] = active
		body := c.functions[name].End
		for i, end := body, c.after(body); i < end; i++ {
			// Which overload a call means depends on types that aren't known here.
			switch callee := c.text(i); {
			case overloads[callee] != 1 || !c.is(i+1, "(") || c.overloadable(callee):
			case state[callee] == active:
				c.report(c.pos(i), "language", "recursion "+callee, "%s is recursive, which OpenCL C doesn't support; use a loop", callee)
			case state[callee] != done:
				visit(callee)
			}
		}
		state[name] = done
	}
	for _, name := range slices.Sorted(maps.Keys(overloads)) {
		if state[name] != done {
			visit(name)
		}
	}
}

func (c *checker) overloadable(name string) bool {
	d := c.functions[name]
	for i := d.Start; i < d.End; i++ {
		if c.is(i, "overloadable", "__overloadable__") {
			return true
		}
	}
	return false
}
