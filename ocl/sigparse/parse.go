// Package sigparse reads the signatures of OpenCL kernels from their source, as a compiler would, and proves
// what it can about how each kernel uses its parameters. It is pure Go and needs no driver.
//
// It holds a complete preprocessor, and gives every type its OpenCL size, alignment and field offsets.
// What it doesn't understand in a function body, or in a declaration that no signature depends on, is never
// an error; it only makes the analysis claim less. docs/parser.md lists what is understood, and the limits.
package sigparse

import (
	"errors"
	"fmt"

	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/twin"
)

// Parse returns the kernels that a source defines, in order. If it defines none, Parse returns those that it
// only declares. Positions name the source "<source>".
//
// A kernel whose signature can't be understood is returned too, with its Err set; the error then joins all
// such. If the source can't be preprocessed or its brackets don't match, there are no kernels, and the
// error is one *Error.
func Parse(source string, cfg Config) ([]Kernel, error) {
	return parse(cpp.Source{Name: "<source>", Text: source}, cfg)
}

// ParseFile is like Parse for the file at path, which is in cfg.FS if that is set.
func ParseFile(path string, cfg Config) ([]Kernel, error) {
	source, err := cpp.ReadSource(cfg.FS, path)
	if err != nil {
		return nil, fmt.Errorf("sigparse: %w", err)
	}
	return parse(source, cfg)
}

// ParseInterface returns what other code needs in order to call a library that is built from source: a
// header, and what each function asks about its work-item. The header's declarations have their macros
// expanded. It leaves out static functions, kernels, samplers, and declarations that aren't understood.
func ParseInterface(source string, cfg Config) (Interface, error) {
	unit, err := read(cpp.Source{Name: "<source>", Text: source}, cfg)
	if err != nil {
		return Interface{}, err
	}
	library := unit.Interface()
	library.Needs = nil
	return twin.As[Interface](library), nil
}

// Files returns the file at path and every file that it may include, in whichever branch of a conditional,
// since each device's compiler takes its own. The keys are paths as includes resolve to them, and the values
// text without a BOM and with LF line ends. An included file that doesn't exist is left out; ParseFile reports it.
func Files(path string, cfg Config) (map[string]string, error) {
	source, err := cpp.ReadSource(cfg.FS, path)
	if err != nil {
		return nil, fmt.Errorf("sigparse: %w", err)
	}
	files, err := cpp.Gather(source, cfg.preprocessor())
	if _, located := errors.AsType[*cpp.Error](err); located {
		err = twin.As[*Error](clc.Locate(err))
	}
	return files, err
}

// Standard gives the macros that every OpenCL C 1.2 compiler has. It is what a nil Config.Predefined stands
// for, so a Predefined that only adds macros ends by calling it.
func Standard(name string) (value string, defined bool) { return cpp.Standard(name) }

func (c *Config) preprocessor() cpp.Config {
	return cpp.Config{Defines: c.Defines, IncludeDirs: c.IncludeDirs, FS: c.FS, Predefined: c.Predefined}
}

func read(source cpp.Source, cfg Config) (*clc.Unit, error) {
	src, err := cpp.Run([]cpp.Source{source}, cfg.preprocessor())
	if err != nil {
		return nil, twin.As[*Error](clc.Locate(err))
	}
	linked := make(map[string]sig.Usage, len(cfg.Linked))
	for name, usage := range cfg.Linked {
		linked[name] = sig.Usage(usage)
	}
	unit, failure := clc.Read(src, linked)
	if failure != nil {
		return nil, twin.As[*Error](failure)
	}
	return unit, nil
}

func parse(source cpp.Source, cfg Config) ([]Kernel, error) {
	unit, err := read(source, cfg)
	if err != nil {
		return nil, err
	}
	kernels := twin.As[[]Kernel](sig.WithoutNeeds(unit.Kernels().All()))
	var errs []error
	for i := range kernels {
		if kernels[i].Err != nil {
			errs = append(errs, kernels[i].Err)
		}
	}
	return kernels, errors.Join(errs...)
}
