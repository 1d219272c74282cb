package gen

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/gotype"
)

// helpers are the declarations that functions share. Each is written only if something mentions its role,
// and mentions only later ones. In their text «x» stands for a role's or an import's name.
var helpers = []struct{ role, text string }{
	{"Array", `// «Array» is what a pointer to T takes. Its data goes to the kernel and back,
// unless «In» or «Out» wraps it.
type «Array»[T any] interface {
	«ConstArray»[T] | «Resident»[T] | «out»[[]T] | «out»[[][]T] | «out»[*T] | «out»[«converted»]
}`},
	{"ConstArray", `// «ConstArray» is what a const pointer to T takes: a slice, rows, one value or a resident buffer.
type «ConstArray»[T any] interface {
	«ConstResident»[T] | ~[]T | ~[][]T | *T | «in»[[]T] | «in»[[][]T] | «in»[*T] | «in»[«converted»]
}`},
	{"Resident", `// «Resident» is what a pointer to T takes in a call that doesn't wait.
type «Resident»[T any] interface {
	«ConstResident»[T] | «out»[*«buffers».Buffer[T]]
}`},
	{"ConstResident", `// «ConstResident» is what a const pointer to T takes in a call that doesn't wait.
type «ConstResident»[T any] interface {
	*«buffers».Buffer[T] | «in»[*«buffers».Buffer[T]] | «converted» | «Null»
}`},
	{"Matrix", `// «Matrix» is the resident matrix that a pointer to T takes.
type «Matrix»[T float32 | float64] interface {
	«ConstMatrix»[T] | «out»[«linalg».Matrix[T]]
}`},
	{"ConstMatrix", `// «ConstMatrix» is the resident matrix that a const pointer to T takes.
type «ConstMatrix»[T float32 | float64] interface {
	«linalg».Matrix[T] | «in»[«linalg».Matrix[T]]
}`},
	{"Gonum", `// «Gonum» is the matrices that a pointer to double takes. «Convert» passes any other.
type «Gonum» interface {
	*«mat».Dense | *«mat».VecDense | «in»[*«mat».Dense] | «in»[*«mat».VecDense] | «out»[*«mat».Dense] | «out»[*«mat».VecDense]
}`},
	{"ConstGonum", `// «ConstGonum» is the matrices that a const pointer to double takes. «Convert» passes any other.
type «ConstGonum» interface {
	*«mat».Dense | *«mat».VecDense | *«mat».SymDense | *«mat».TriDense | «in»[*«mat».Dense] | «in»[*«mat».VecDense]
}`},
	{"Image", `// «Image» is what an image takes that the kernel writes.
type «Image» interface {
	«storedImage» | «out»[«buffers».HostImage] | «out»[«converted»] | «out»[*«image».Gray] | «out»[*«image».Gray16] |
		«out»[*«image».RGBA] | «out»[*«image».NRGBA] | «out»[*«image».RGBA64] | «out»[*«image».NRGBA64]
}`},
	{"ConstImage", `// «ConstImage» is what a read-only image takes. «Convert» passes any other image.Image.
type «ConstImage» interface {
	«storedImage» | *«image».YCbCr | *«image».NYCbCrA | *«image».Paletted | *«image».CMYK | []«image».Image
}`},
	{"storedImage", `type «storedImage» interface {
	*«buffers».Image | «buffers».HostImage | «converted» |
		*«image».Gray | *«image».Gray16 | *«image».RGBA | *«image».NRGBA | *«image».RGBA64 | *«image».NRGBA64
}`},
	{"converted", `// «Convert» is ocl.Convert. It takes whatever Run does, and so is checked only when it runs.
func «Convert»(v any) «converted» { return «converted»{v} }

type «converted» struct{ v any }

func (a «converted») oclArg() «ocl».Arg { return «ocl».Convert(«unwrap»(a.v)) }`},
	{"in", `// «In» is ocl.In with its type kept: v is only uploaded, and never changes.
func «In»[A any](v A) «in»[A] { return «in»[A]{v} }

type «in»[A any] struct{ v A }

func (a «in»[A]) oclArg() «ocl».Arg { return «ocl».In(«unwrap»(a.v)) }`},
	{"out", `// «Out» is ocl.Out with its type kept: v is only downloaded, and the kernel starts from zeros.
func «Out»[A any](v A) «out»[A] { return «out»[A]{v} }

type «out»[A any] struct{ v A }

func (a «out»[A]) oclArg() «ocl».Arg { return «ocl».Out(«unwrap»(a.v)) }`},
	{"Null", `// «Null» stands for a null pointer.
type «Null» struct{}

func («Null») oclArg() «ocl».Arg { return «ocl».Null() }`},
}

const programText = `// «Program» is %[1]s, built for one device.
type «Program» struct{ *«ocl».Program }

// «Build» builds the embedded source, for the default device unless opts hold ocl.On.
func «Build»(opts ...«ocl».BuildOption) («Program», error) {
	%[2]sp, err := «ocl».BuildFS(«files», %[3]q, opts...)
	return «Program»{p}, err
}

func (p «Program») run(kernel string, opts []«ocl».LaunchOption, args ...any) error {
	return p.Run(kernel, p.arguments(opts, args)...)
}

func (p «Program») start(kernel string, opts []«ocl».LaunchOption, args ...any) (*«ocl».Event, error) {
	k, err := p.Kernel(kernel)
	if err != nil {
		return nil, err
	}
	return k.Start(p.arguments(opts, args)...)
}

func (p «Program») enqueue(kernel string, opts []«ocl».LaunchOption, args ...any) error {
	k, err := p.Kernel(kernel)
	if err != nil {
		return err
	}
	return k.Enqueue(p.arguments(opts, args)...)
}

func («Program») arguments(opts []«ocl».LaunchOption, args []any) []any {
	for i, arg := range args {
		args[i] = «unwrap»(arg)
	}
	for _, opt := range opts {
		args = append(args, opt)
	}
	return args
}

func «unwrap»(v any) any {
	if wrapped, ok := v.(interface{ oclArg() «ocl».Arg }); ok {
		return wrapped.oclArg()
	}
	return v
}

`

func (g *generator) nameHelpers() {
	for _, role := range strings.Fields("Program Array ConstArray Image ConstImage In Out Null") {
		g.helpers[role] = g.types.Scope.Take(g.Name + role)
	}
	g.helpers["Build"] = g.types.Scope.Take("Build" + g.Name)
	// The name follows a fixed start, so that two names that differ only in case stay apart.
	for _, role := range []string{"in", "out", "files"} {
		g.helpers[role] = g.types.Scope.Take("ocl" + g.Name + gotype.Exported(role))
	}
}

// nameExtras gives the remaining names. They yield to all others, also to the package's own, since files that were
// generated without them must stay as easy to generate anew.
func (g *generator) nameExtras(wrappers []wrapper) {
	scope := &g.types.Scope
	for name := range g.Declared {
		scope.Reserve(name)
	}
	for _, role := range strings.Fields("Convert Resident ConstResident Matrix ConstMatrix Gonum ConstGonum") {
		g.helpers[role] = scope.Take(g.Name + role)
	}
	for _, role := range []string{"converted", "storedImage", "unwrap"} {
		g.helpers[role] = scope.Take("ocl" + g.Name + gotype.Exported(role))
	}
	for _, w := range wrappers {
		for _, f := range forms[1:] {
			w.names[f.suffix] = scope.Take(w.names[""] + f.suffix)
		}
	}
}

var placeholder = regexp.MustCompile(`«\w+»`)

// expand fills names into text, which must not come from the user, and notes what is used.
func (g *generator) expand(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		role := strings.Trim(match, "«»")
		for p := range g.imports {
			if path.Base(p) == role {
				return g.pkg(p)
			}
		}
		g.used[role] = true
		return g.helpers[role]
	})
}

func (g *generator) constraints() (text string) {
	for _, h := range helpers {
		if g.used[h.role] {
			text += g.expand(h.text) + "\n\n"
		}
	}
	return text
}

func (g *generator) program(source *tree) string {
	var options strings.Builder
	for _, name := range slices.Sorted(maps.Keys(g.Config.Defines)) {
		fmt.Fprintf(&options, "%s.Define(%q, %q),\n", g.pkg(oclPath), name, g.Config.Defines[name])
	}
	for _, dir := range source.includeDirs {
		fmt.Fprintf(&options, "%s.IncludeDir(%q),\n", g.pkg(oclPath), dir)
	}
	fixed := ""
	if options.Len() > 0 {
		fixed = g.expand("opts = append([]«ocl».BuildOption{\n") + options.String() + "}, opts...)\n"
	}
	return fmt.Sprintf(g.expand(programText), oneLine(path.Base(source.main)), fixed, source.main)
}
