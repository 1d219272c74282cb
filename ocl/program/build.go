package program

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/diskcache"
	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/built"
	"github.com/oclrun/oclrun/internal/trace"
	"github.com/oclrun/oclrun/internal/twin"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

// request is a user's sources.
type request struct {
	sources []Source
	fs      fs.FS
	library bool
	digest  string // if the sources come from a bundle
}

// endOfHeaders marks where the libraries' declarations end in a flattened source.
const endOfHeaders = "#define OCLRUN_END_OF_HEADERS\n"

func (r request) build(opts []Option) (*rt.ProgramHandle, error) {
	return produce(opts, r.buildFor)
}

func (r request) buildFor(t *target) (*rt.Program, error) {
	if len(r.sources) == 0 {
		return nil, errors.New("there is no source to build")
	}
	if r.library && len(t.libs) > 0 {
		return nil, errors.New("a library can't be linked to another; declare the functions that it needs, and link both to the program")
	}
	p, err := r.attempt(t, headers(t.libs))
	if _, refused := errors.AsType[*BuildError](err); refused && len(t.libs) > 0 {
		// The source may declare the libraries' types itself.
		if p, again := r.attempt(t, ""); again == nil {
			return p, nil
		}
	}
	if err == nil && !t.SaveLater {
		p.Origin.Save(p, nil)
	}
	return p, err
}

// headers joins the libraries' declarations, which stand one to a line. Those
// that several have, from a shared header file, stand once.
func headers(libs []*rt.Program) string {
	var declarations, macros strings.Builder
	earlier := map[string]bool{}
	for _, lib := range libs {
		lines := slices.Collect(strings.Lines(originOf(lib).iface.Header))
		for _, line := range lines {
			switch {
			case strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "#pragma"):
				macros.WriteString(line)
			case !earlier[line] || line[0] == '#':
				declarations.WriteString(line)
			}
		}
		for _, line := range lines {
			earlier[line] = true
		}
	}
	return declarations.String() + macros.String()
}

// attempt builds with the compiler's own macros as far as they are known, and
// asks the compiler about more of them whenever that proves necessary.
func (r request) attempt(t *target, header string) (*rt.Program, error) {
	var sources []cpp.Source
	if len(t.libs) > 0 {
		sources = append(sources, cpp.Source{Name: "<libraries>", Text: header + endOfHeaders})
	}
	if t.Prelude != "" {
		sources = append(sources, cpp.Source{Name: "<defines>", Text: t.Prelude})
	}
	for _, s := range r.sources {
		sources = append(sources, cpp.Source{Name: cmp.Or(s.Name, "<source>"), Text: s.Text})
	}
	table := macrosOf(t.dev, t.Flags)
	for {
		asked := table.lookup()
		flat, failure := cpp.Run(sources, cpp.Config{IncludeDirs: t.IncludeDirs, FS: r.fs, Predefined: asked.value})
		if errors.Is(failure, cpp.ErrLimit) || flat == nil {
			return nil, failure
		}
		if !asked.doubtful() && (failure == nil || len(asked.guessed) == 0) {
			u := &unit{target: t, request: r, src: flat, flat: flat.Flat, asked: asked, includes: len(flat.Files) > 0}
			if failure != nil {
				return nil, u.explain(failure)
			}
			key := u.key()
			p, err := t.dev.Programs.Get(key, func() (*rt.Program, error) { return u.build(key) })
			if !asked.provedWrong(err) {
				return p, err
			}
		}
		if err := table.learn(t.dev, asked.guessed); err != nil {
			return nil, err
		}
	}
}

// unit is a preprocessed request.
type unit struct {
	*target
	request
	src      *cpp.Result
	flat     string
	asked    *lookup
	includes bool
}

func hash(parts ...string) (key built.Key) {
	h := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(h, "%d:", len(part)) // a hash never fails
		_, _ = io.WriteString(h, part)
	}
	h.Sum(key[:0])
	return key
}

// identityKey spells an identity for a key. The disk cache's entries are found by this very text.
func identityKey(id driver.Identity) string {
	return fmt.Sprintf("rt.Identity{Platform:%q, PlatformVersion:%q, Vendor:%q, Name:%q, Version:%q, Driver:%q, AddressBits:%d}",
		id.Platform, id.PlatformVersion, id.Vendor, id.Name, id.Version, id.Driver, id.AddressBits)
}

// key covers all that a binary depends on. The flattened text holds the
// defines and every included file.
func (u *unit) key() built.Key {
	parts := []string{fmt.Sprint("program", u.library), identityKey(u.dev.Info.Identity), strings.Join(u.Flags, " "), u.flat}
	for _, name := range slices.Sorted(maps.Keys(u.asked.defined)) {
		parts = append(parts, name, u.asked.defined[name])
	}
	for _, lib := range u.libs {
		parts = append(parts, string(originOf(lib).key[:]))
	}
	return hash(parts...)
}

// identify returns what is the same for a program on every machine.
func (u *unit) identify() string {
	parts := []string{u.Prelude, strings.Join(u.Flags, " ")}
	for _, s := range u.sources {
		text, _ := cpp.Decode([]byte(s.Text)) // it has been decoded before
		parts = append(parts, text)
	}
	for _, lib := range u.libs {
		parts = append(parts, originOf(lib).digest)
	}
	return cmp.Or(u.digest, fmt.Sprintf("%x", hash(parts...)))
}

// whole returns a source that needs no library, or "" if one has no source.
func (u *unit) whole() string {
	if len(u.libs) == 0 {
		return u.flat
	}
	var text string
	for _, lib := range u.libs {
		source := originOf(lib).source
		if source == "" {
			return ""
		}
		text += source
	}
	_, own, _ := strings.Cut(u.flat, endOfHeaders)
	return text + own
}

// explain returns the driver's message for a source that oclrun can't read, if it has one.
func (u *unit) explain(failure error) error {
	h, err := compileSource(u.dev, u.flat, strings.Join(u.Flags, " "), canLink(u.dev))
	h.Release()
	if e, ok := errors.AsType[*BuildError](err); ok {
		if _, own := errors.AsType[*cpp.Error](failure); own && !strings.Contains(e.Log, failure.Error()) {
			e.Log = strings.TrimSpace(e.Log) + "\n" + failure.Error()
		}
		return e
	}
	return &BuildError{Log: failure.Error(), device: u.dev.Info.Name, cause: failure}
}

// manyKernels is the number of kernels above which programs are cached as
// objects, where an executable's binary is costly: 100 ms or more for each kernel.
const manyKernels = 8

func (u *unit) build(key built.Key) (*rt.Program, error) {
	start := time.Now()
	o := &origin{
		key: key, cache: diskcache.Default(), digest: u.identify(), source: u.whole(), flags: u.Flags,
		library: u.library, includes: u.includes,
		recipe: recipe{text: u.asked.guard() + u.flat, flags: strings.Join(u.Flags, " ")},
	}
	linked := map[string]sig.Usage{}
	for _, lib := range u.libs {
		maps.Copy(linked, originOf(lib).iface.Funcs)
	}
	source, failure := clc.Read(u.src, linked)
	if failure != nil {
		return nil, u.explain(twin.As[*sigparse.Error](failure))
	}
	for _, lib := range u.libs {
		source.Link(originOf(lib).iface)
	}
	sigs := sig.NewSet(nil, nil)
	if u.library {
		o.iface = source.Interface()
	} else {
		sigs = source.Kernels()
	}
	err := u.plan(o, len(sigs.Heads()))
	if err != nil {
		return nil, err
	}
	from := "the disk cache"
	h := o.restore(u.dev)
	if h == 0 {
		from = "source"
		if h, err = o.compile(u.dev); err != nil {
			return nil, withMissing(err, u.missing(sigs))
		}
		if u.dev.Traits.LinksMissingFunctions {
			if missing := u.missing(sigs); missing != "" {
				h.Release()
				return nil, &BuildError{Log: missing, device: u.dev.Info.Name}
			}
		}
		u.dev.Programs.Compiles.Add(1)
	}
	p := &rt.Program{Handle: h, Sigs: sigs, Origin: o}
	slog.Debug("ocl: build", "kernels", p.Names(), "device", u.dev.Info.Name, "from", from, "took", time.Since(start))
	trace.Span(fmt.Sprintf("%s: builds", u.dev.Info.Name), "build", "build "+p.Names()+" from "+from, start, time.Since(start))
	return p, nil
}

func canLink(d *rt.Device) bool { return d.Can(cl.FnCompileProgram) && d.Can(cl.FnLinkProgram) }

// plan completes the recipe.
func (u *unit) plan(o *origin, kernels int) error {
	switch {
	case !canLink(u.dev) && u.library:
		o.cache = diskcache.Cache{} // the build only finds mistakes; programs take the source
	case !canLink(u.dev) && len(u.libs) > 0:
		if o.source == "" {
			return u.dev.Need(cl.FnLinkProgram, "linking a library that has no source")
		}
		o.text = o.source
	case u.library:
		o.object = true
	case canLink(u.dev):
		o.onlyObject = u.dev.Traits.BinaryIsCostly && kernels > manyKernels && o.cache.Dir != ""
		o.cacheObject = o.onlyObject || u.dev.Traits.BinaryIsCostly && len(u.libs) > 0
		o.link = len(u.libs) > 0 || o.cacheObject
		o.object = o.link
		for _, lib := range u.libs {
			data, err := originOf(lib).binary(lib)
			if err != nil {
				return err
			}
			o.objects = append(o.objects, data)
		}
	}
	return nil
}

// missing names a function that a linked program calls but nothing defines, which not every linker does.
func (u *unit) missing(sigs *sig.Set) string {
	if len(u.libs) == 0 {
		return ""
	}
	for _, k := range sigs.All() {
		if strings.Contains(k.Usage.Why, "declared but not defined") {
			return k.Usage.Why
		}
	}
	return ""
}

func withMissing(err error, missing string) error {
	if e, ok := errors.AsType[*BuildError](err); ok {
		e.Log = strings.TrimSpace(strings.TrimSpace(e.Log) + "\n" + missing)
	}
	return err
}
