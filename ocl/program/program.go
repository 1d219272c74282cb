// Package program turns OpenCL C source and binaries into built programs. It
// builds each source once per device and options, in memory and on disk, and
// stores programs and libraries in bundles.
package program

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/twin"
	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

// A Program is a handle to a program that is built for one device.
type Program rt.ProgramHandle

// A Library is a handle to compiled functions that Link joins to programs.
type Library rt.ProgramHandle

// A BuildError is a compiler's or a linker's refusal. It is used as *BuildError.
type BuildError struct {
	// Log is the driver's message, with the user's own files and lines.
	Log string

	device string
	cause  error
}

func (e *BuildError) Error() string {
	if strings.TrimSpace(e.Log) == "" {
		return fmt.Sprintf("ocl: build for %s failed: %v", e.device, e.cause)
	}
	return fmt.Sprintf("ocl: build for %s failed:\n%s", e.device, strings.TrimSpace(e.Log))
}

// Unwrap returns the driver's or the preprocessor's error.
func (e *BuildError) Unwrap() error { return e.cause }

// A Source is one of several texts that make a program. Messages cite its Name,
// and its quoted includes are looked for beside that.
type Source struct{ Name, Text string }

// Build builds source.
func Build(source string, opts ...Option) (*Program, error) {
	return BuildSources([]Source{{Text: source}}, opts...)
}

// BuildSources builds several sources as one, in order.
func BuildSources(sources []Source, opts ...Option) (*Program, error) {
	h, err := request{sources: sources}.build(opts)
	return (*Program)(h), err
}

// BuildFile builds the file at path.
func BuildFile(path string, opts ...Option) (*Program, error) {
	h, err := request{}.buildFile(path, opts)
	return (*Program)(h), err
}

// BuildFS builds a file of fsys, such as an embed.FS. Its includes come from there too.
func BuildFS(fsys fs.FS, path string, opts ...Option) (*Program, error) {
	if fsys == nil || filepath.IsAbs(path) {
		return nil, errors.New("ocl: BuildFS needs a file system, and a path relative to it")
	}
	h, err := request{fs: fsys}.buildFile(path, opts)
	return (*Program)(h), err
}

// Compile compiles source into a library.
func Compile(source string, opts ...Option) (*Library, error) {
	h, err := request{sources: []Source{{Text: source}}, library: true}.build(opts)
	return (*Library)(h), err
}

// CompileFile compiles the file at path into a library.
func CompileFile(path string, opts ...Option) (*Library, error) {
	h, err := request{library: true}.buildFile(path, opts)
	return (*Library)(h), err
}

func (r request) buildFile(path string, opts []Option) (*rt.ProgramHandle, error) {
	data, err := cpp.ReadFile(r.fs, path)
	if err != nil {
		return nil, fmt.Errorf("ocl: %w", err)
	}
	r.sources = []Source{{path, string(data)}}
	return r.build(opts)
}

// target is the options of one call, with their device and libraries held.
type target struct {
	option.Set
	dev  *rt.Device
	libs []*rt.Program
}

// produce resolves opts, and wraps the program that f gets from the device's cache.
func produce(opts []Option, f func(*target) (*rt.Program, error)) (h *rt.ProgramHandle, err error) {
	err = withTarget(option.Merge(opts), func(t *target) error {
		p, err := f(t)
		if err == nil {
			h = rt.NewProgramHandle(p)
		}
		return err
	})
	if _, plain := err.(*BuildError); err != nil && !plain && !errors.Is(err, device.ErrNoDevice) {
		err = fmt.Errorf("ocl: %w", err)
	}
	return h, err
}

// withTarget calls f while it holds the device and the libraries that s names.
func withTarget(s option.Set, f func(*target) error) error {
	t := &target{Set: s}
	if t.Err != nil {
		return t.Err
	}
	for _, l := range t.Libraries {
		lib, err := l.Acquire()
		if err != nil {
			return fmt.Errorf("link: %w", err)
		}
		defer lib.Leave()
		if !slices.Contains(t.libs, lib) {
			t.libs = append(t.libs, lib)
		}
	}
	if err := t.open(); err != nil {
		return err
	}
	defer t.dev.Release()
	return f(t)
}

func (t *target) open() (err error) {
	switch {
	case t.HasDevice:
		t.dev, err = t.Device.Acquire()
	case len(t.libs) > 0:
		t.dev = t.libs[0].Dev
		t.dev.Acquire()
	default:
		var d *device.Device
		if d, err = device.Default(); err == nil {
			t.dev, err = (*rt.Handle)(d).Acquire()
			(*rt.Handle)(d).Close()
		}
	}
	for _, lib := range t.libs {
		if err == nil && lib.Dev != t.dev {
			t.dev.Release()
			return fmt.Errorf("link: a library is for another device, %s; compile or load it with the same ocl.On", lib.Dev.Info.Name)
		}
	}
	return err
}

// with calls f with the handle's program held.
func with(h *rt.ProgramHandle, what string, f func(*rt.Program, *origin) error) error {
	p, err := h.Acquire()
	if err == nil {
		defer p.Leave()
		err = f(p, originOf(p))
	}
	if err != nil {
		return fmt.Errorf("ocl: %s: %w", what, err)
	}
	return nil
}

func (p *Program) handle() *rt.ProgramHandle { return (*rt.ProgramHandle)(p) }
func (l *Library) handle() *rt.ProgramHandle { return (*rt.ProgramHandle)(l) }

// Signatures returns the program's kernels, or none after Close. They are shared: don't change them.
func (p *Program) Signatures() []sigparse.Kernel {
	built, err := p.handle().Acquire()
	if err != nil {
		return nil
	}
	defer built.Leave()
	return twin.As[[]sigparse.Kernel](sig.WithoutNeeds(built.Sigs.All()))
}

// Binary returns the driver's own bytes: PTX on NVIDIA.
func (p *Program) Binary() ([]byte, error) { return binary(p.handle()) }

// Binary returns the driver's own bytes for the compiled object.
func (l *Library) Binary() ([]byte, error) { return binary(l.handle()) }

func binary(h *rt.ProgramHandle) (data []byte, err error) {
	err = with(h, "binary", func(p *rt.Program, o *origin) error {
		data, err = o.binary(p)
		return err
	})
	return data, err
}

// Export writes a bundle that Load reads: the binary, the signatures, each
// kernel's indices and conditions, and the device's identity, but no source.
func (p *Program) Export(w io.Writer) error { return export(p.handle(), w, false) }

// ExportWithSource is Export with the source added, so that the bundle loads on any device.
func (p *Program) ExportWithSource(w io.Writer) error { return export(p.handle(), w, true) }

// Export writes a bundle that LoadLibrary reads: the binary, the types,
// prototypes and macros, and the device's identity, but no function's body.
func (l *Library) Export(w io.Writer) error { return export(l.handle(), w, false) }

// ExportWithSource is Export with the source added, so that the bundle loads on any device.
func (l *Library) ExportWithSource(w io.Writer) error { return export(l.handle(), w, true) }

// Close gives up the handle. Launches that have begun go on.
func (p *Program) Close() error {
	p.handle().Close()
	return nil
}

// Close gives up the handle. Programs that were linked to it are unaffected.
func (l *Library) Close() error {
	l.handle().Close()
	return nil
}
