package program

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/diskcache"
)

// A view is one way in which a binary's compiler may have read its source.
type view struct {
	*cpp.Result
	macro string // what sets it apart from the first view
}

// deviceView reads sources as the device's compiler does.
func (t *target) deviceView(sources []cpp.Source) (src *cpp.Result, err error) {
	err = t.agree(sources, nil, func(r *reading) error {
		src = r.Result
		if !r.HasConditions() && r.guard == "" {
			return r.failure
		}
		flags := strings.Join(t.Flags, " ")
		cache, key := diskcache.Default(), hash("agreed", compilerKey(t.dev), flags, r.text())
		if len(cache.Get(key)) > 0 {
			return r.failure
		}
		h, err := compileSource(t.dev, r.text(), flags, canLink(t.dev))
		h.Release()
		if err != nil {
			return err
		}
		cache.Put(key, []byte("agreed"))
		return r.failure
	})
	return src, err
}

// maxViews bounds the macros whose values are tried in turn.
const maxViews = 64

// possibleViews reads sources as unknown compilers might: with the macros of OpenCL C 1.2, with each other
// value of each compiler's macro that is consulted, and with all of those macros defined. A view that ends in an
// #error is no compiler's; the error is returned if all do.
func (t *target) possibleViews(sources []cpp.Source) (views []view, err error) {
	options, err := t.dialect()
	if err != nil {
		return nil, err
	}
	var consulted []string
	try := func(label string, macros map[string]string) {
		src, failure := cpp.Run(sources, cpp.Config{IncludeDirs: t.IncludeDirs, Overruled: map[int]bool{}, Predefined: func(name string) (string, bool) {
			if otherValues(name) != nil && !slices.Contains(consulted, name) {
				consulted = append(consulted, name)
			}
			if value, ok := macros[name]; ok {
				return value, true
			}
			return cpp.Standard(name)
		}})
		if failure == nil {
			src.Foreign = options.unknown
			views = append(views, view{src, label})
		} else if err == nil {
			err = failure
		}
	}
	try("", nil)
	all := map[string]string{}
	for i := 0; i < len(consulted); i++ { // a view may add to the list
		if i == maxViews {
			return nil, fmt.Errorf("load: the source depends on more than %d of its compiler's macros; pass only the kernels' declarations", maxViews)
		}
		name := consulted[i]
		for _, value := range otherValues(name) {
			all[name] = value
			try(name, map[string]string{name: value})
		}
		try(name, all)
	}
	if len(views) > 0 {
		err = nil
	}
	return views, err
}

// otherValues returns what some OpenCL compiler may define a macro as, apart from cpp.Standard's answer.
func otherValues(name string) []string {
	switch _, standard := cpp.Standard(name); {
	case standard && strings.HasPrefix(name, "__OPENCL_"):
		return []string{"100", "110", "200", "300"}
	case name == "CL_VERSION_2_0":
		return []string{"200"}
	case name == "CL_VERSION_3_0":
		return []string{"300"}
	case standard, !doubtfulGuess(name):
		return nil
	case name == "__cplusplus", strings.HasPrefix(name, "__CUDA"): // these select another language
		return nil
	}
	return []string{"1"}
}

// A description is what a source says about a binary's kernels.
type description struct {
	kernels   []sig.Kernel
	records   []*access.Kernel
	variables sig.Variables
}

var errNoKernel = errors.New("load: the source declares no kernel")

func describe(src *cpp.Result) (*description, *sig.Error) {
	unit, failure := clc.Read(src, nil)
	if failure != nil {
		return nil, failure
	}
	set := unit.Kernels()
	d := &description{kernels: set.All(), records: set.Records()}
	d.variables, _ = unit.Variables()
	for i := range d.kernels {
		// An empty body only stands in for the real one, so it proves nothing.
		k, empty := &d.kernels[i], true
		for _, p := range k.Params {
			empty = empty && (p.Use.Unused || p.Type.Kind != sig.Pointer)
		}
		if empty && len(k.Needs.Images) == 0 {
			k.Needs = sig.Needs{}
		}
		if empty || !k.Usage.Known {
			d.forgetBody(i, "its body is in a binary")
		}
	}
	return d, nil
}

func (d *description) forgetBody(i int, why string) {
	k := &d.kernels[i]
	k.Usage, d.records[i] = sig.Usage{Why: why}, nil
	for j := range k.Params {
		k.Params[j].Use = sig.Use{}
	}
}

// narrow leaves in d only what holds in another view too.
func (d *description) narrow(other *description, macro string) {
	remedy := fmt.Sprintf("depends on %s, as the binary's compiler had it; settle that with ocl.Define, or with the flag -U", macro)
	for j, theirs := range other.kernels {
		i := slices.IndexFunc(d.kernels, func(k sig.Kernel) bool { return k.Name == theirs.Name })
		if i < 0 { // the driver will know whether the binary has it
			d.kernels, d.records = append(d.kernels, theirs), append(d.records, other.records[j])
			continue
		}
		switch ours := &d.kernels[i]; {
		case ours.Err != nil || theirs.Err != nil:
		case ours.WorkGroupSize != theirs.WorkGroupSize || !slices.EqualFunc(ours.Params, theirs.Params, sameParam):
			*ours = sig.Kernel{Name: ours.Name, Pos: ours.Pos, Err: &sig.Error{Pos: ours.Pos, Msg: "kernel " + ours.Name + " " + remedy}}
			d.records[i] = nil
		case !reflect.DeepEqual(*ours, theirs) || !reflect.DeepEqual(d.records[i], other.records[j]):
			if !reflect.DeepEqual(ours.Needs, theirs.Needs) {
				ours.Needs = sig.Needs{}
			}
			if ours.Usage.Known {
				d.forgetBody(i, "its body "+remedy)
			}
		}
	}
}

func sameParam(a, b sig.Param) bool {
	return a.Space == b.Space && a.Const == b.Const && a.Access == b.Access && sameLayout(a.Type, b.Type)
}

func sameLayout(a, b *sig.Type) bool {
	if a == nil || b == nil {
		return a == b
	}
	sameField := func(a, b sig.Field) bool {
		return a.Name == b.Name && a.Offset == b.Offset && sameLayout(a.Type, b.Type)
	}
	return a.Kind == b.Kind && a.Size == b.Size && a.Align == b.Align && a.Len == b.Len &&
		sameLayout(a.Elem, b.Elem) && slices.EqualFunc(a.Fields, b.Fields, sameField)
}
