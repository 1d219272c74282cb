package main

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/gen"
	"github.com/oclrun/oclrun/cmd/oclrun/internal/gotype"
	"github.com/oclrun/oclrun/internal/atomicfile"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

var genCommand = &command{
	name:     "gen",
	operands: "FILE",
	summary:  "write a typed Go function for each kernel, for go:generate",
	details: "Gen writes a Go file with a function for each kernel and a type for each struct, so that a wrong call\n" +
		"doesn't compile. The file embeds the source and all that it may include. Gen needs no driver.",
	examples: "//go:generate go run github.com/oclrun/oclrun/cmd/oclrun gen nbody.cl\n" +
		"oclrun gen -DTILE=16 -Iinclude -bare -o kernels.go matmul.cl\noclrun gen -check nbody.cl",
	setup: func(set *flag.FlagSet) action {
		g := &genJob{cfg: sourceFlags(set)}
		assumeFlag(set, g.cfg)
		set.StringVar(&g.output, "o", "", "write to `FILE`, or - for standard output (default: NAME_ocl.go, in the working folder)")
		set.StringVar(&g.pkg, "package", "", "the Go package's `NAME` (default: that of the output's folder)")
		set.StringVar(&g.name, "name", "", "the `NAME` that generated names start with (default: the source file's)")
		set.BoolVar(&g.bare, "bare", false, "name functions and structs as in the source, without NAME")
		set.BoolVar(&g.check, "check", false, "write nothing, and fail if the output isn't current")
		listFlag(set, &g.skip, "skip", "leave out these `KERNELS`, separated by commas")
		return g.run
	},
}

type genJob struct {
	cfg               *sigparse.Config
	output, pkg, name string
	bare, check       bool
	skip              []string
}

func (g *genJob) run(out io.Writer, operands []string) error {
	path, err := single(operands, "FILE")
	switch {
	case err != nil:
		return err
	case g.pkg != "" && !isPackageName(g.pkg):
		return usagef("%q can't be the name of a Go package", g.pkg)
	case g.check && g.output == "-":
		return usagef("-check needs a file to compare, not -o -")
	}
	kernels, err := g.kernels(path)
	if err != nil {
		return err
	}
	name := cmp.Or(g.name, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	output := cmp.Or(g.output, fileStem(name)+"_ocl.go")
	request := gen.Request{Path: path, Config: *g.cfg, Kernels: kernels, Name: name, Bare: g.bare}
	if output != "-" {
		request.Package, request.Declared = gen.Neighbours(output)
	}
	request.Package = cmp.Or(g.pkg, request.Package, defaultPackage(output))
	text, err := gen.Generate(request)
	if err != nil {
		return err
	}
	if output == "-" {
		_, err := out.Write(text)
		return err
	}

	old, err := readRegular(output)
	switch {
	case g.check && err != nil:
		return err
	case bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), text): // git may have changed the line ends
		return nil
	case g.check:
		return fmt.Errorf("%s is not current; run go generate", output)
	case len(old) > 0 && !bytes.HasPrefix(old, []byte(gen.Mark)):
		return fmt.Errorf("%s exists and oclrun gen didn't write it; remove it, or choose another file with -o", output)
	}
	if err := checkNotSource(output, path, *g.cfg); err != nil {
		return err
	}
	return atomicfile.Write(output, text)
}

// kernels returns those to wrap. One whose signature isn't understood is among them, to be reported or skipped.
func (g *genJob) kernels(path string) ([]sigparse.Kernel, error) {
	kernels, err := readKernels(path, *g.cfg)
	if err != nil {
		return nil, err
	}
	index, skipped := indexByName(kernels), map[string]bool{}
	for _, name := range g.skip {
		if _, ok := index[name]; !ok {
			return nil, fmt.Errorf("%s has no kernel %s to skip", path, name)
		}
		skipped[name] = true
	}
	kernels = slices.DeleteFunc(kernels, func(k sigparse.Kernel) bool { return skipped[k.Name] })
	if len(kernels) == 0 {
		return nil, fmt.Errorf("%s has no kernel to wrap", path)
	}
	return kernels, nil
}

func isPackageName(name string) bool { return token.IsIdentifier(name) && name != "_" }

// fileStem keeps of name what the go command accepts in a file's name.
func fileStem(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return cmp.Or(strings.ToLower(strings.Join(words, "_")), "kernels")
}

// defaultPackage names the package of a folder that has no Go file yet.
func defaultPackage(output string) string {
	dir := filepath.Dir(output)
	if name := os.Getenv("GOPACKAGE"); dir == "." && isPackageName(name) {
		return name
	}
	dir, err := filepath.Abs(dir)
	if name := strings.ToLower(gotype.Exported(filepath.Base(dir))); err == nil && isPackageName(name) {
		return name
	}
	return "kernels"
}
