package algo

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
)

// userCode is a call's texts with their variables. Each text becomes the body of a function, in which the variables'
// names are rewritten. The functions come first in the source, where all else has a name that starts with oclrun_.
// So nothing of the package's means anything in a text, and no variable's name means anything outside one.
type userCode struct {
	*call
	vars []variable
	// result is the Go type that the texts' T stands for, or nil. resultInBuffer says that such values lie in buffers.
	result         reflect.Type
	resultInBuffer bool
	raw            []text
	opts           []ocl.BuildOption
	precision      precision

	// These are set only while a program is written.
	texts  []*scanned
	types  *typeWriter
	ctypes []cType // of the vars, or of their elements
	total  cType   // of the result
	macros []string
}

// varPrefix starts the name that a variable has in the source.
const varPrefix = "oclrun_var_"

// onDeviceOf calls f with the engine of the device that the options name, or else the buffers, or else the default one.
func onDeviceOf(vars []variable, opts []ocl.BuildOption, fallback *array, f func(*call) error) error {
	set := option.Merge(opts)
	if set.Err != nil {
		return set.Err
	}
	handle := set.Device
	if !set.HasDevice {
		if i := slices.IndexFunc(vars, func(v variable) bool { return v.mem != nil }); i >= 0 {
			return on(vars[i].mem.Dev, f)
		}
		if fallback != nil {
			return on(fallback.mem.Dev, f)
		}
		if len(set.Libraries) > 0 {
			library, err := set.Libraries[0].Acquire()
			if err != nil {
				return fmt.Errorf("link: %w", err)
			}
			defer library.Leave()
			return on(library.Dev, f)
		}
		dev, err := ocl.Default()
		if err != nil {
			return err
		}
		defer dev.Close()
		handle = (*rt.Handle)(dev)
	}
	d, err := handle.Acquire()
	if err != nil {
		return err
	}
	defer d.Release()
	return on(d, f)
}

func (c *call) newUserCode(vars []variable, result reflect.Type, opts []ocl.BuildOption, texts ...text) *userCode {
	u := &userCode{call: c, vars: vars, result: result, raw: texts, opts: opts, precision: c.precisionOf(vars, result)}
	for i := range vars {
		if vars[i].role == byValue {
			u.precision.settle(&vars[i])
		}
	}
	return u
}

// program returns the program of a name and an option. If it is new, write gets its source with the types declared.
func (u *userCode) program(name string, option bool, write func(*source) (*program, error)) (*program, error) {
	return u.engine.program(programKey{name: name, option: option, text: u.key()}, func() (*program, error) {
		s, err := u.begin()
		if err != nil {
			return nil, err
		}
		p, err := write(s)
		return p, u.explainBuild(err)
	})
}

// key tells apart the calls that need different programs. Types and libraries count by their addresses.
func (u *userCode) key() string {
	key := make([]byte, 0, 256)
	add := func(s string) { key = append(append(strconv.AppendInt(key, int64(len(s)), 10), ':'), s...) }
	addAddress := func(p any) { key = append(strconv.AppendUint(key, uint64(reflect.ValueOf(p).Pointer()), 32), ' ') }
	for _, t := range u.raw {
		add(t.code)
	}
	for _, v := range u.vars {
		add(v.name)
		addAddress(v.typ)
		key = append(key, byte(v.role), byte(boolToInt(v.convert)), byte(boolToInt(v.mem != nil)), byte(boolToInt(v.isNarrowInt)))
		add(v.sameHalves)
	}
	if u.result != nil {
		addAddress(u.result)
		key = append(key, byte(boolToInt(u.resultInBuffer)))
	}
	for _, o := range u.opts {
		add(option.Option(o).Key())
		for _, handle := range option.Option(o).Set().Libraries {
			if library, err := handle.Acquire(); err == nil {
				id := library.Origin.Key()
				add(string(id[:]))
				library.Leave()
			} else {
				add("closed") // the build says so
			}
		}
	}
	return string(key)
}

// begin checks the texts and the names, and returns a source with the headers and the types.
func (u *userCode) begin() (*source, error) {
	s := u.newSource()
	u.types = &typeWriter{source: s, precision: u.precision, plain: map[reflect.Type]bool{}, declared: map[form]cType{}}
	for _, raw := range u.raw {
		t, err := scan(raw, raw.name != statementsName)
		if err != nil {
			return nil, err
		}
		u.texts = append(u.texts, t)
		for i, tok := range t.tokens {
			if t.isMember(i) && !isKeyword(tok.text) {
				u.types.members = append(u.types.members, tok.text)
			}
		}
	}
	prelude := option.Merge(u.opts).Prelude
	for line := range strings.Lines(prelude) {
		if name, ok := strings.CutPrefix(line, "#undef "); ok { // each definition comes after one
			u.macros = append(u.macros, strings.TrimSpace(name))
		}
	}
	u.includeHeaders(s, prelude)
	if err := u.declareTypes(); err != nil {
		return nil, err
	}
	s.opts = slices.Clip(u.opts)
	if u.dev.Traits.InliningStructsFails && len(u.types.named) > 0 {
		s.opts = append(s.opts, ocl.Flags("-cl-opt-disable"), ocl.Define("OCLRUN_INLINE", "static"))
	}
	return s, nil
}

// headerWords gives for each shipped header how the names of its functions go on after oclrun_.
var headerWords = [][]string{
	{"random.h", "philox", "random", "uniform", "normal", "box"}, {"atomic.h", "atomic"}, {"complex.h", "c", "z"},
}

// includeHeaders includes those that the user's code may need. An #include in a text then has no effect.
func (u *userCode) includeHeaders(s *source, code string) {
	for _, t := range u.texts {
		code += t.code
	}
	for _, header := range headerWords {
		isUsed := func(word string) bool { return strings.Contains(code, "oclrun_"+word) }
		if slices.ContainsFunc(header[1:], isUsed) || strings.Contains(code, "oclrun/"+header[0]) {
			s.line("#include <oclrun/%s>", header[0])
		}
	}
}

func (u *userCode) declareTypes() (err error) {
	forms := make([]form, len(u.vars))
	for i, v := range u.vars {
		forms[i] = form{typ: v.typ, convert: v.convert}
		if v.mem != nil {
			forms[i] = u.types.inBuffer(v.typ)
		}
	}
	result := form{typ: u.result}
	if u.resultInBuffer {
		result = u.types.inBuffer(u.result)
	}
	for i, v := range u.vars {
		c, err := u.typeOf(v, forms[i])
		if err != nil {
			return fmt.Errorf("variable %q: %w", v.name, err)
		}
		u.ctypes = append(u.ctypes, c)
	}
	if u.result == nil {
		return nil
	}
	switch u.total, err = u.types.of(result); {
	case err != nil:
		return fmt.Errorf("the type of the identity: %w", err)
	case u.total.isArray():
		return fmt.Errorf("OpenCL C has no vector for a %v here; make it the field of a struct", u.result)
	case u.total.size > maxTotal:
		return fmt.Errorf("%v takes %d bytes on a device, and the most is %d", u.result, u.total.size, maxTotal)
	case u.resultInBuffer && !u.total.goLayout:
		return fmt.Errorf("%v has no layout in OpenCL C; drop its last field, which is empty", u.result)
	}
	return nil
}

// maxTotal is the most bytes of a value that is combined. It is a kernel's argument, and local memory holds many.
const maxTotal = 512

func (u *userCode) typeOf(v variable, f form) (cType, error) {
	switch {
	case !identifier.MatchString(v.name):
		return cType{}, errors.New("it is not a name in OpenCL C; use ASCII letters, digits and _")
	case isKeyword(v.name):
		return cType{}, errors.New("OpenCL C keeps that word for itself; choose another name")
	case v.isHalf():
		return cType{name: "float"}, nil
	case v.isNarrowInt:
		return cType{name: "int"}, nil
	}
	c, err := u.types.of(f)
	if err == nil && v.role == byValue && c.isArray() {
		err = fmt.Errorf("OpenCL C has no vector for a %v here; pass a slice of it as an array, or make it the field of a struct", v.typ)
	}
	return c, err
}

// isHalf reports whether the texts see a float in the place of its half.
func (v variable) isHalf() bool { return numberOf(v.typ).isHalf() && !v.convert }
