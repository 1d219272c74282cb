package program

import (
	"bytes"
	"log/slog"
	"slices"
	"sync"

	"github.com/oclrun/oclrun/internal/bundle"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/config"
	"github.com/oclrun/oclrun/internal/diskcache"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/built"
)

// maxShapes bounds how often a program is saved again for new launch shapes.
const maxShapes = 16

// origin is where a built program came from, and its state in the disk cache.
type origin struct {
	recipe
	key           built.Key
	cache         diskcache.Cache
	digest        string
	source        string // this and libraries are for bundles; "" if there is none
	libraries     []bundle.Library
	includes      map[string]string // as a bundle has them
	flags         []string
	library       bool
	iface         sig.Interface
	pieces        []clc.Piece // a library's code, if the driver has no linker
	variables     sig.Variables
	variablePlace string // of one that may be written to
	looksForFiles bool
	environment   environmentOptions
	code          code
	warnings      warnings // of its own text
	log           string   // those and its libraries'
	// cacheObject says that the build saves the object, which is quick to get.
	// A launch then replaces it by the linked program, unless onlyObject is set.
	cacheObject, onlyObject bool

	mu     sync.Mutex
	data   []byte   // guarded by mu: the newest binary, once the driver has given or taken one
	shapes []string // guarded by mu: those that data has code for
	saved  bool     // guarded by mu
}

func originOf(p *rt.Program) *origin { return p.Origin.(*origin) }

// LooksForFiles implements built.Origin.
func (o *origin) LooksForFiles() bool { return o.looksForFiles }

// Outdated implements built.Origin.
func (o *origin) Outdated() bool { return o.environment.changed() }

// compile follows the recipe.
func (o *origin) compile(d *rt.Device) (cl.Program, error) {
	if o.foreign != nil {
		return loadForeign(d, o.foreign, o.recipe.flags)
	}
	p, err := compileSource(d, o.text, o.recipe.flags, o.object)
	if err != nil {
		return 0, err
	}
	return o.finish(d, p)
}

// compileFirst is compile for a source that no cache had. It keeps the warnings, and saves the object if it should.
func (o *origin) compileFirst(d *rt.Device) (cl.Program, error) {
	p, err := compileSource(d, o.text, o.recipe.flags, o.object)
	if err != nil {
		return 0, err
	}
	o.warnings = compilerWarnings(d, p, o.text)
	if o.cacheObject {
		end := takeTurn(d, o.text)
		data, err := p.Binary()
		end()
		if err == nil {
			o.cache.Put(o.key, entry{isObject: true, warnings: o.warnings, binary: data}.encode())
		}
	}
	return o.finish(d, p)
}

// restore returns the program from the disk cache, or 0.
func (o *origin) restore(d *rt.Device) cl.Program {
	e, ok := decodeEntry(o.cache.Get(o.key))
	if !ok || e.isObject && !o.link {
		return 0
	}
	end := takeTurn(d, o.text)
	p, err := loadBinary(d, e.binary, o.recipe.flags, o.library || e.isObject)
	end()
	if err == nil && e.isObject {
		p, err = o.finish(d, p)
	}
	if err != nil {
		slog.Debug("ocl: the driver refused a cached binary", "err", err)
		return 0
	}
	o.warnings = e.warnings
	if !e.isObject {
		o.data, o.shapes, o.saved = e.binary, e.shapes, true
	}
	return p
}

// binary returns a copy of the newest binary.
func (o *origin) binary(p *rt.Program) (_ []byte, err error) {
	if o.library && !o.object {
		return nil, p.Dev.Need(cl.FnCompileProgram, "a library's binary")
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.data == nil {
		data, err := o.readBinary(p, false)
		if err != nil {
			return nil, err
		}
		o.data = data
	}
	return bytes.Clone(o.data), nil
}

// readBinary asks the driver for the binary of p, or of a second build of it.
func (o *origin) readBinary(p *rt.Program, again bool) ([]byte, error) {
	handle := p.Handle
	if again || o.keepsHandleUnread() {
		second, err := o.compile(p.Dev)
		if err != nil {
			return nil, err
		}
		defer second.Release()
		handle = second
	}
	defer takeTurn(p.Dev, o.text)()
	return p.Binary(handle)
}

// Save implements built.Origin. A failure is only a later miss.
func (o *origin) Save(p *rt.Program, shapes []string) {
	if o.cache.Dir == "" || o.onlyObject {
		return
	}
	if o.cacheObject && len(shapes) == 0 {
		return // the build has saved the object, and no launch has added code
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	known := len(o.shapes)
	for _, s := range shapes {
		if !slices.Contains(o.shapes, s) && len(o.shapes) < maxShapes {
			o.shapes = append(o.shapes, s)
		}
	}
	grown := len(o.shapes) > known
	if o.saved && !grown {
		return
	}
	o.saved = true
	// PoCL gives the same bytes ever after the first time. A second build of
	// the source shares its folder in PoCL's own cache, and has the new code.
	again := o.data != nil && grown
	if again && config.DriverCacheOff() {
		return
	}
	if o.data == nil || again {
		data, err := o.readBinary(p, again)
		if err != nil {
			slog.Debug("ocl: cannot get a binary for the cache", "err", err)
			return
		}
		o.data = data
	}
	o.cache.Put(o.key, entry{shapes: o.shapes, warnings: o.warnings, binary: o.data}.encode())
}

// CacheInfo describes the disk cache. Dir is "" if it is off.
type CacheInfo struct {
	Dir     string `json:"dir"`
	Entries int    `json:"entries"`
	Bytes   int64  `json:"bytes"`
	Limit   int64  `json:"limit"`
}

// Cache describes the disk cache.
func Cache() CacheInfo {
	c := diskcache.Default()
	entries, size := c.Usage()
	return CacheInfo{c.Dir, entries, size, c.Limit}
}

// ClearCache empties the disk cache, which is never necessary. Other processes may be using it.
func ClearCache() error { return diskcache.Default().Clear() }

// Flags implements built.Origin.
func (o *origin) Flags() []string { return o.flags }
