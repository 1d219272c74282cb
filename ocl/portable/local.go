package portable

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/cbody"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

// localMemory adds up each kernel's __local variables. The parser knows sizes only in signatures, so it is
// given a source in which those variables are the fields of a struct that a kernel takes.
func (c *checker) localMemory() {
	var probe strings.Builder
	var kernels []*cbody.Decl
	pragmas := c.src.Pragmas
	for i := range c.unit.Decls {
		d := &c.unit.Decls[i]
		for ; len(pragmas) > 0 && pragmas[0].Before <= d.Start; pragmas = pragmas[1:] {
			probe.WriteString(pragmas[0].String() + "\n")
		}
		if len(c.functionNames(d)) == 0 {
			probe.WriteString(c.spell(d.Start, d.End) + ";\n")
		} else if context, fields := c.locals(d); fields != "" {
			fmt.Fprintf(&probe, "%s struct oclrun_%d {%s};\n__kernel void oclrun_%[2]d(struct oclrun_%[2]d s) {}\n", context, i, fields)
			kernels = append(kernels, d)
		}
	}
	if len(kernels) == 0 {
		return
	}
	probed, _ := sigparse.Parse(probe.String(), sigparse.Config{Predefined: c.macro}) // each kernel has its own error
	for i, d := range kernels {
		name := c.functionNames(d)[0]
		at := d.Start
		for at < d.End && !c.is(at, name) {
			at++
		}
		if len(probed) != len(kernels) || probed[i].Err != nil {
			c.report(c.pos(at), "source", "local "+name, "the size of the local memory of %s can't be worked out, and isn't checked", name)
			continue
		}
		size := 0
		for _, f := range probed[i].Params[0].Type.Fields {
			elem := f.Type
			for elem.Kind == sigparse.Array {
				elem = elem.Elem
			}
			if elem.Kind != sigparse.Pointer { // a pointer to local memory is private
				size += f.Type.Size
			}
		}
		if size > c.localSize {
			c.report(c.pos(at), "local-memory", name, "%s declares %d bytes of local memory, but OpenCL %s guarantees only %d", name, size, c.target, c.localSize)
		}
	}
}

// locals returns the declarations of local memory in a function's outermost block, which is the only place
// for them, and those of the types and constants that they may depend on.
func (c *checker) locals(d *cbody.Decl) (context, fields string) {
	if !d.Body {
		return "", ""
	}
	for start, last := d.End+1, c.after(d.End)-1; start < last; {
		v, declarator := c.specifiers(start)
		end := start
		for end < last && !c.is(end, ";") && (!c.is(end, "{") || v.base != "" || c.is(end-1, "=")) {
			end = c.after(end)
		}
		words := strings.Fields(c.spell(start, declarator))
		switch {
		case c.is(end, "{"):
		case v.space == "local" && !v.typedef:
			// What has an initializer is a pointer.
			if text := c.spell(start, end); !strings.Contains(text, " = ") {
				fields += text + ";\n"
			}
		case v.typedef, v.base == "struct", slices.Contains(words, "const"), v.space == "constant":
			context += c.spell(start, end) + ";\n"
		}
		start = c.after(end)
	}
	return context, fields
}

func (c *checker) spell(start, end int) string {
	var b strings.Builder
	for i := start; i < end; i++ {
		b.WriteString(c.text(i) + " ")
	}
	return b.String()
}
