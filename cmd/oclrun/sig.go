package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/gotype"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

var sigCommand = &command{
	name:     "sig",
	operands: "FILE",
	summary:  "show signatures and struct layouts, with their Go types",
	details:  "Sig shows each kernel's parameters with the Go type that each takes, and the layout of their structs.\nIt needs no driver.",
	examples: "oclrun sig nbody.cl\noclrun sig -DREAL=double -Iinclude -json matmul.cl",
	setup: func(set *flag.FlagSet) action {
		asJSON, cfg := jsonFlag(set), sourceFlags(set)
		assumeFlag(set, cfg)
		return func(out io.Writer, operands []string) error {
			path, err := single(operands, "FILE")
			if err != nil {
				return err
			}
			kernels, err := readKernels(path, *cfg)
			if err != nil {
				return err
			}
			if len(kernels) == 0 {
				return fmt.Errorf("%s has no kernel", path)
			}
			s, err := describeKernels(kernels)
			if *asJSON {
				return errors.Join(err, printJSON(out, s))
			}
			return errors.Join(err, s.print(out))
		}
	},
}

type signatures struct {
	Kernels []describedKernel `json:"kernels"`
	Structs []describedStruct `json:"structs"`
}

type describedKernel struct {
	sigparse.Kernel
	Params []describedParam `json:"params"`
}

type describedParam struct {
	sigparse.Param
	Go string `json:"go,omitempty"`
	// Problem says why there is no Go type.
	Problem string `json:"problem,omitempty"`
}

type describedStruct struct {
	Name   string           `json:"name"`
	Go     string           `json:"go"`
	Size   int              `json:"size"`
	Align  int              `json:"align"`
	Exact  bool             `json:"exact"`
	Fields []describedField `json:"fields"`
}

// A describedField without a Type is padding.
type describedField struct {
	Name   string `json:"name,omitempty"`
	Type   string `json:"type,omitempty"`
	Offset int    `json:"offset"`
	Size   int    `json:"size"`
	Go     string `json:"go"`
}

// describeKernels also returns the errors of the kernels that aren't understood.
func describeKernels(kernels []sigparse.Kernel) (signatures, error) {
	var s signatures
	var failures []error
	types := &gotype.Mapper{Half: func() string { return "float16.Float16" }}
	for _, k := range kernels {
		if k.Err != nil {
			failures = append(failures, k.Err)
		}
		d := describedKernel{k, []describedParam{}}
		for _, p := range k.Params {
			d.Params = append(d.Params, describeParam(types, p))
		}
		s.Kernels = append(s.Kernels, d)
	}
	s.Structs = []describedStruct{}
	for _, t := range types.Structs {
		s.Structs = append(s.Structs, describeStruct(t))
	}
	return s, errors.Join(failures...)
}

func describeParam(types *gotype.Mapper, p sigparse.Param) describedParam {
	mapped, err := types.Param(p)
	if err != nil {
		return describedParam{Param: p, Problem: err.Error()}
	}
	return describedParam{Param: p, Go: goArgument(mapped)}
}

// goArgument spells what a caller would usually pass.
func goArgument(p gotype.Param) string {
	switch p.Class {
	case gotype.Array:
		return "[]" + p.Expr
	case gotype.Untyped:
		return "[]byte"
	case gotype.Local:
		return "ocl.LocalMem(n)"
	case gotype.Image:
		return "*buffers.Image"
	case gotype.Sampler:
		return "buffers.Sampler"
	}
	return p.Expr
}

func describeStruct(t *gotype.Struct) describedStruct {
	d := describedStruct{Name: t.Source.Name, Go: t.Expr, Size: t.Source.Size, Align: t.Source.Align, Exact: t.Exact}
	for _, f := range t.Fields {
		field := describedField{Name: f.Source.Name, Offset: f.Source.Offset, Size: f.Size, Go: f.Name + " " + f.Expr}
		if f.Source.Type != nil {
			field.Type, field.Size = f.Source.Type.Name, f.Source.Type.Size
		}
		if f.Tag != "" {
			field.Go += fmt.Sprintf(" `ocl:%q`", f.Tag)
		}
		d.Fields = append(d.Fields, field)
	}
	return d
}

func (s signatures) print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	gap := ""
	for _, k := range s.Kernels {
		if k.Err != nil {
			continue
		}
		fmt.Fprintf(w, "%s%v: kernel %s", gap, k.Pos, k.Name)
		if k.WorkGroupSize != [3]int{} {
			fmt.Fprintf(w, ", in work-groups of %s", dimensions(k.WorkGroupSize[:]))
		}
		fmt.Fprintln(w)
		for _, p := range k.Params {
			fmt.Fprintf(w, "  %s\t%v\t%s\n", p.Name, p.Param, cmp.Or(p.Go, "none: "+p.Problem))
		}
		gap = "\n"
	}
	for _, t := range s.Structs {
		fmt.Fprintf(w, "\n%s: %d bytes, aligned to %d; in Go, %s", t.Name, t.Size, t.Align, t.Go)
		if !t.Exact {
			fmt.Fprint(w, ", which is repacked and can't be kept in a buffer")
		}
		fmt.Fprint(w, "\n  offset\tsize\tOpenCL\tGo\n")
		for _, f := range t.Fields {
			fmt.Fprintf(w, "  %d\t%d\t%s\t%s\n", f.Offset, f.Size, cmp.Or(strings.TrimSpace(f.Type+" "+f.Name), "(padding)"), f.Go)
		}
	}
	return w.Flush()
}
