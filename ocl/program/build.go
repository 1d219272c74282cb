package program

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"strings"
	"time"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/diskcache"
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
	// These are set if the sources come from a bundle.
	digest   string
	includes map[string]string
}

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
		if bare, again := r.attempt(t, endOfDeclarations); again == nil {
			p, err = bare, nil
		}
	}
	if err != nil {
		return nil, err
	}
	if t.Replicated {
		if err := originOf(p).refuseVariables(t.dev, "a cluster's devices can't share"); err != nil {
			p.Leave()
			return nil, err
		}
	}
	if !t.SaveLater {
		p.Origin.Save(p, nil)
	}
	return p, nil
}

// allSources returns the libraries' header, the defines and the user's sources.
func (r request) allSources(t *target, header string) (sources []cpp.Source) {
	if len(t.libs) > 0 {
		sources = append(sources, cpp.Source{Name: librariesName, Text: header + endOfHeaders})
	}
	if t.Prelude != "" {
		sources = append(sources, cpp.Source{Name: "<defines>", Text: t.Prelude})
	}
	for _, s := range r.sources {
		sources = append(sources, cpp.Source{Name: cmp.Or(s.Name, "<source>"), Text: s.Text})
	}
	return sources
}

// attempt builds with header ahead of the sources.
func (r request) attempt(t *target, header string) (p *rt.Program, err error) {
	err = t.agree(r.allSources(t, header), r.fs, func(src *reading) (err error) {
		u := &unit{target: t, request: r, src: src}
		if src.failure != nil {
			return u.explain(src.failure)
		}
		key := u.key()
		p, err = t.dev.Programs.Get(key, func() (*rt.Program, error) { return u.build(key) })
		return err
	})
	return p, err
}

// unit is a preprocessed request.
type unit struct {
	*target
	request
	src *reading
}

// explain returns the driver's message for a source that oclrun can't read, if it has one.
func (u *unit) explain(failure error) error {
	h, err := compileSource(u.dev, u.src.text(), strings.Join(u.Flags, " "), canLink(u.dev))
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
		key: key, cache: diskcache.Default(), digest: u.identify(), includes: u.searches(), flags: u.Flags,
		library: u.library, looksForFiles: u.src.LooksForFiles, environment: currentOptions(&u.dev.Info),
		recipe: recipe{text: u.src.text(), flags: strings.Join(u.Flags, " ")},
	}
	o.source, o.libraries = u.portableSource()
	linked := map[string]sig.Usage{}
	for _, lib := range u.libs {
		maps.Copy(linked, originOf(lib).iface.Funcs)
	}
	source, failure := clc.Read(u.src.Result, linked)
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
	u.noteVariables(o, source)
	u.keepCode(o)
	err := u.plan(o, source, len(sigs.Heads()))
	if err != nil {
		return nil, err
	}
	o.text = stamped(o.text)
	if u.dev.Traits.QuotesByLineNumber && !o.object { // a linked program has no text to quote
		o.text = listing(u.src.Result) + o.text
		o.cache = diskcache.Cache{} // nor has one from a binary
	}
	from := "the disk cache"
	h := o.restore(u.dev)
	if h == 0 {
		from = "source"
		if h, err = o.compileFirst(u.dev); err != nil {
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
	if err := o.checkVariables(u.dev); err != nil { // only now, since the compiler's own refusal says more
		h.Release()
		return nil, err
	}
	o.log = u.log(o)
	p := &rt.Program{Handle: h, Sigs: sigs, Origin: o, Private: o.private(), Prints: u.mayPrint()}
	slog.Debug("ocl: build", "kernels", p.Names(), "device", u.dev.Info.Name, "from", from, "took", time.Since(start))
	if o.log != "" {
		slog.Debug("ocl: compiler warnings", "kernels", p.Names(), "device", u.dev.Info.Name, "log", o.log)
	}
	trace.Span(fmt.Sprintf("%s: builds", u.dev.Info.Name), "build", "build "+p.Names()+" from "+from, start, time.Since(start))
	return p, nil
}

func canLink(d *rt.Device) bool { return d.Can(cl.FnCompileProgram) && d.Can(cl.FnLinkProgram) }

// plan completes the recipe.
func (u *unit) plan(o *origin, source *clc.Unit, kernels int) error {
	switch {
	case !canLink(u.dev) && u.library:
		o.cache = diskcache.Cache{} // the build only finds mistakes; programs take the source
		o.pieces = source.Pieces(fmt.Sprintf("oclrun_%x_", o.key[:4]))
	case !canLink(u.dev) && len(u.libs) > 0:
		o.text = u.joined()
	case u.library:
		o.object = true
	case canLink(u.dev):
		o.onlyObject = u.dev.Traits.BinaryIsCostly && kernels > manyKernels && o.cache.Dir != ""
		o.cacheObject = o.onlyObject || u.dev.Traits.BinaryIsCostly && len(u.libs) > 0
		o.link = len(u.libs) > 0 || o.cacheObject
		o.object, o.reload = o.link, u.dev.Traits.LinkedPrintfCrashes && u.mayPrint()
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
