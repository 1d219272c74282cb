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
	«ConstArray»[T] | «out»[[]T] | «out»[*T] | «out»[*«buffers».Buffer[T]]
}`},
	{"ConstArray", `// «ConstArray» is what a const pointer to T takes: a slice, one value or a resident buffer.
type «ConstArray»[T any] interface {
	~[]T | *T | *«buffers».Buffer[T] | «in»[[]T] | «in»[*T] | «in»[*«buffers».Buffer[T]] | «Null»
}`},
	{"Image", `// «Image» is what an image takes that the kernel writes.
type «Image» interface {
	«ConstImage» | «out»[«buffers».HostImage] |
		«out»[*«image».Gray] | «out»[*«image».Gray16] | «out»[*«image».RGBA] | «out»[*«image».NRGBA]
}`},
	{"ConstImage", `// «ConstImage» is what a read-only image takes.
type «ConstImage» interface {
	*«buffers».Image | «buffers».HostImage | *«image».Gray | *«image».Gray16 | *«image».RGBA | *«image».NRGBA
}`},
	{"in", `// «In» is ocl.In with its type kept: v is only uploaded, and never changes.
func «In»[A any](v A) «in»[A] { return «in»[A]{v} }

type «in»[A any] struct{ v A }

func (a «in»[A]) oclArg() «ocl».Arg { return «ocl».In(a.v) }`},
	{"out", `// «Out» is ocl.Out with its type kept: v is only downloaded, and the kernel starts from zeros.
func «Out»[A any](v A) «out»[A] { return «out»[A]{v} }

type «out»[A any] struct{ v A }

func (a «out»[A]) oclArg() «ocl».Arg { return «ocl».Out(a.v) }`},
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
	for i, arg := range args {
		if wrapped, ok := arg.(interface{ oclArg() «ocl».Arg }); ok {
			args[i] = wrapped.oclArg()
		}
	}
	for _, opt := range opts {
		args = append(args, opt)
	}
	return p.Run(kernel, args...)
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
