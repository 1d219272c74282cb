package ocl

import (
	"io"
	"io/fs"

	"github.com/oclrun/oclrun/ocl/launch"
	"github.com/oclrun/oclrun/ocl/program"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

type (
	// A BuildOption says how, or for which device, a program is built. [On],
	// [Define], [IncludeDir], [Flags] and [Link] make one.
	BuildOption = program.Option
	// A BuildError is a compiler's refusal. It is used as *BuildError.
	// [program.BuildError] has the field Log.
	BuildError = program.BuildError
	// A Library is compiled functions that [Link] joins to programs. Its methods are
	// [program.Library.Export], [program.Library.ExportWithSource],
	// [program.Library.Binary], [program.Library.Log] and [program.Library.Close].
	Library = program.Library
	// A Source is one of several texts that make a program. [program.Source] has the fields Name and Text.
	Source = program.Source
)

// A Program is a handle to a program that is built for one device.
type Program struct {
	built *program.Program
}

func wrap(p *program.Program, err error) (*Program, error) {
	if err != nil {
		return nil, err
	}
	return &Program{built: p}, nil
}

// Build builds source, or finds it built: in memory, or in the disk cache.
func Build(source string, opts ...BuildOption) (*Program, error) {
	return wrap(program.Build(source, opts...))
}

// BuildSources builds several sources as one, in order.
func BuildSources(sources []Source, opts ...BuildOption) (*Program, error) {
	return wrap(program.BuildSources(sources, opts...))
}

// BuildFile builds the file at path.
func BuildFile(path string, opts ...BuildOption) (*Program, error) {
	return wrap(program.BuildFile(path, opts...))
}

// BuildFS builds a file of fsys, such as an embed.FS. Its includes come from there too.
func BuildFS(fsys fs.FS, path string, opts ...BuildOption) (*Program, error) {
	return wrap(program.BuildFS(fsys, path, opts...))
}

// Load reads a bundle that Export wrote. A bundle is executable code: load only
// those that you trust.
func Load(bundle io.Reader, opts ...BuildOption) (*Program, error) {
	return wrap(program.Load(bundle, opts...))
}

// LoadBinary loads a driver's raw bytes, SPIR-V or SPIR, with signatures from
// source; see program.LoadBinary.
func LoadBinary(data []byte, source string, opts ...BuildOption) (*Program, error) {
	return wrap(program.LoadBinary(data, source, opts...))
}

// Compile compiles source into a library.
func Compile(source string, opts ...BuildOption) (*Library, error) {
	return program.Compile(source, opts...)
}

// LoadLibrary reads a library's bundle.
func LoadLibrary(bundle io.Reader, opts ...BuildOption) (*Library, error) {
	return program.LoadLibrary(bundle, opts...)
}

// On builds for dev instead of the default device.
func On(dev *Device) BuildOption { return program.On(dev) }

// Define defines a macro. A Go number becomes an exact literal of its own type,
// and a string is the macro's text.
func Define(name string, value any) BuildOption { return program.Define(name, value) }

// IncludeDir adds a folder to search for included files.
func IncludeDir(dir string) BuildOption { return program.IncludeDir(dir) }

// Flags adds compiler flags, such as "-cl-fast-relaxed-math".
func Flags(flags ...string) BuildOption { return program.Flags(flags...) }

// Link joins libraries to the program, and declares their types and functions for it.
func Link(libs ...*Library) BuildOption { return program.Link(libs...) }

func (p *Program) inner() *program.Program {
	if p == nil {
		return nil
	}
	return p.built
}

// Kernel returns the kernel of the given name, which works until p is closed.
func (p *Program) Kernel(name string) (*Kernel, error) {
	return launch.NewKernel(p.inner(), name)
}

// Run runs the kernel of the given name and waits for its results.
func (p *Program) Run(name string, args ...any) error {
	k, err := launch.NewKernel(p.inner(), name)
	if err != nil {
		return err
	}
	return k.Run(args...)
}

// Signatures returns the program's kernels, or none after Close. They are shared: don't change them.
func (p *Program) Signatures() []sigparse.Kernel { return p.inner().Signatures() }

// Log returns the compiler's warnings for the program and the libraries that it links, also if it came from a cache.
// Each is a line such as "k.cl:3:9: warning: ...", which lines of notes may follow. It returns "" if there are none,
// for a program that was loaded as a binary, and after Close.
func (p *Program) Log() string { return p.inner().Log() }

// Binary returns the driver's own bytes: PTX on NVIDIA.
func (p *Program) Binary() ([]byte, error) { return p.inner().Binary() }

// Export writes a bundle: the binary, the signatures and the device's identity, but no source.
func (p *Program) Export(w io.Writer) error { return p.inner().Export(w) }

// ExportWithSource is Export with the source added, so that the bundle loads on any device.
func (p *Program) ExportWithSource(w io.Writer) error { return p.inner().ExportWithSource(w) }

// Close gives up the handle. Launches that have begun go on, and other handles
// to the same program are unaffected.
func (p *Program) Close() error { return p.inner().Close() }
