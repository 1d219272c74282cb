package portable

import "github.com/oclrun/oclrun/internal/clc/sig"

// pragmas checks the extensions that the source enables.
func (c *checker) pragmas() {
	src := c.unit.File.Src
	for _, p := range src.Pragmas {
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
		if !c.findings.has(n.rule, n.macro) {
			c.require(apart(sig.Position(src.Position(p.Args[2]))), "the pragma", n)
		}
	}
}

func (c *checker) variadicMacros() {
	src := c.unit.File.Src
	for _, name := range src.Variadic() {
		if c.version < 300 {
			c.report(apart(sig.Position(src.Position(name))), "version", "macro "+name.Text, "the variadic macro %s needs OpenCL 3.0", name.Text)
		}
	}
}
