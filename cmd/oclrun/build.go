package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/oclrun/oclrun/internal/atomicfile"
	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/program"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

var buildCommand = &command{
	name:     "build",
	operands: "FILE -o BUNDLE",
	summary:  "compile ahead of time into a bundle, or merge bundles",
	details: "Build compiles FILE for every installed device, or the chosen ones, into a bundle that ocl.Load reads.\n" +
		"If one of them fails, nothing is written. With -merge the files are bundles, made from the same source\n" +
		"and options, and no driver is needed.",
	examples: "oclrun build nbody.cl -o nbody.oclb\noclrun build -device gpu -source -DTILE=16 matmul.cl -o matmul.oclb\n" +
		"oclrun build -library noise.cl -o noise.oclb\noclrun build -link noise.oclb clouds.cl -o clouds.oclb\n" +
		"oclrun build -raw -device nvidia nbody.cl -o nbody.ptx\noclrun build -merge laptop.oclb server.oclb -o all.oclb",
	setup: func(set *flag.FlagSet) action {
		b := &buildJob{compiler: compilerFlags(set)}
		set.StringVar(&b.output, "o", "", "write to `FILE`, or - for standard output")
		set.BoolVar(&b.source, "source", false, "add the source, so that the bundle loads on any device")
		set.BoolVar(&b.raw, "raw", false, "write the driver's own bytes (PTX on NVIDIA) for one device: the default one unless -device is given")
		merge := set.Bool("merge", false, "merge the bundles that are given in place of FILE")
		return func(out io.Writer, operands []string) error {
			produce := b.compile
			if *merge {
				produce = func(paths []string) ([]byte, error) { return b.merge(set, paths) }
			}
			if b.output == "" {
				return usagef("-o is missing")
			}
			data, err := produce(operands)
			if err != nil {
				return err
			}
			if b.output == "-" {
				_, err = out.Write(data)
				return err
			}
			return atomicfile.Write(b.output, data)
		}
	},
}

// A compiler holds the flags that build and check share.
type compiler struct {
	cfg                     *sigparse.Config
	selectors, flags, links []string
	library                 bool
}

func compilerFlags(set *flag.FlagSet) *compiler {
	c := &compiler{cfg: sourceFlags(set)}
	repeated := func(list *[]string, name, usage string) {
		set.Func(name, usage+"; may be repeated", func(s string) error {
			*list = append(*list, s)
			return nil
		})
	}
	repeated(&c.selectors, "device", "build only for what `SELECTOR` matches: gpu, cpu, an index or part of a name")
	repeated(&c.flags, "flags", "give the device's compiler these `FLAGS`")
	repeated(&c.links, "link", "link the library in `BUNDLE`")
	set.BoolVar(&c.library, "library", false, "compile a library of functions instead of a program")
	return c
}

// devices returns one of each kind among those that are selected, since like devices share a binary.
func (c *compiler) devices() (chosen []device.Info, err error) {
	selectors := c.selectors
	if len(selectors) == 0 {
		selectors = []string{""}
	}
	for _, selector := range selectors {
		infos, err := device.List(selector)
		if err != nil {
			return nil, err
		}
		for _, info := range infos {
			if !slices.ContainsFunc(chosen, func(i device.Info) bool { return i.Identity == info.Identity }) {
				chosen = append(chosen, info)
			}
		}
	}
	return chosen, nil
}

// A product is a program or a library.
type product interface {
	Log() string
	Binary() ([]byte, error)
	Export(io.Writer) error
	ExportWithSource(io.Writer) error
	Close() error
}

func (c *compiler) build(path string, info device.Info) (product, error) {
	dev, err := openDevice(info)
	if err != nil {
		return nil, err
	}
	defer dev.Close()
	opts := append(buildOptions(c.cfg), program.Flags(c.flags...), program.On(dev))
	for _, link := range c.links {
		data, err := os.ReadFile(link)
		if err != nil {
			return nil, err
		}
		lib, err := program.LoadLibrary(bytes.NewReader(data), program.On(dev))
		if err != nil {
			return nil, inFile(link, err)
		}
		defer lib.Close()
		opts = append(opts, program.Link(lib))
	}
	if c.library {
		return program.CompileFile(path, opts...)
	}
	return program.BuildFile(path, opts...)
}

type buildJob struct {
	*compiler
	output      string
	source, raw bool
}

func (b *buildJob) compile(operands []string) ([]byte, error) {
	path, err := single(operands, "FILE")
	if err != nil {
		return nil, err
	}
	if b.raw && b.source {
		return nil, usagef("a raw binary can't hold the source; drop -raw or -source")
	}
	if err := errors.Join(checkNotSource(b.output, path, *b.cfg), checkNotInput(b.output, b.links)); err != nil {
		return nil, err
	}
	infos, err := b.targets()
	if err != nil {
		return nil, err
	}
	var parts []io.Reader
	for _, info := range infos {
		part, failure := b.export(path, info)
		parts = append(parts, part)
		err = errors.Join(err, failure)
	}
	switch {
	case err != nil:
		return nil, err
	case b.raw:
		return io.ReadAll(parts[0])
	}
	var all bytes.Buffer
	err = program.Merge(&all, parts...)
	return all.Bytes(), err
}

func (b *buildJob) targets() ([]device.Info, error) {
	if b.raw && len(b.selectors) == 0 {
		dev, err := device.Default()
		if err != nil {
			return nil, err
		}
		return []device.Info{dev.Info()}, nil
	}
	infos, err := b.devices()
	if b.raw && len(infos) > 1 {
		return nil, fmt.Errorf("a raw binary is for one device, but -device matches %d kinds; give an index from 'oclrun devices'", len(infos))
	}
	return infos, err
}

func (b *buildJob) export(path string, info device.Info) (io.Reader, error) {
	p, err := b.build(path, info)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	if log := p.Log(); log != "" { // standard output may be the bundle
		fmt.Fprintf(os.Stderr, "%s: builds on %v, with warnings:\n%s\n", path, info.Identity, log)
	}
	var bundle bytes.Buffer
	switch {
	case b.raw:
		data, err := p.Binary()
		return bytes.NewReader(data), err
	case b.source:
		return &bundle, p.ExportWithSource(&bundle)
	}
	return &bundle, p.Export(&bundle)
}

func (b *buildJob) merge(set *flag.FlagSet, paths []string) (_ []byte, err error) {
	set.Visit(func(f *flag.Flag) {
		if f.Name != "merge" && f.Name != "o" {
			err = usagef("-merge compiles nothing, so -%s doesn't apply", f.Name)
		}
	})
	if len(paths) == 0 {
		err = usagef("-merge needs bundles")
	}
	if err == nil {
		err = checkNotInput(b.output, paths)
	}
	if err != nil {
		return nil, err
	}
	var parts []io.Reader
	for _, path := range paths {
		data, _, err := readBundle(path)
		if err != nil {
			return nil, err
		}
		parts = append(parts, bytes.NewReader(data))
	}
	var all bytes.Buffer
	err = program.Merge(&all, parts...)
	return all.Bytes(), err
}
