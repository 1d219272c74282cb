// Package option holds build options, for the packages that read them.
package option

import (
	"errors"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/internal/rt"
)

// Set is what options ask for.
type Set struct {
	// Prelude is the #define and #undef lines that go before the source.
	Prelude     string
	IncludeDirs []string
	// Flags go to the driver.
	Flags     []string
	Device    *rt.Handle
	HasDevice bool
	Libraries []*rt.ProgramHandle
	// SaveLater leaves the disk cache to the launch that follows the build.
	SaveLater bool
	// Replicated says that several copies of the program will share one launch.
	Replicated bool
	Err        error
}

// KeyOf returns the key of the program that a source would give, and compiles nothing. Package program sets it.
var KeyOf func(source string, s Set) (string, error)

// Option is one build option. The public type is defined over it.
type Option struct {
	set *Set
	key string
}

// New makes the option that asks for s.
func New(s Set) Option {
	key := s.Prelude
	for _, list := range [][]string{s.IncludeDirs, s.Flags} {
		for _, text := range list {
			key += strconv.Quote(text)
		}
		key += ";"
	}
	return Option{&s, strings.TrimSuffix(key, ";;")}
}

// Set returns what o asks for, which is read-only.
func (o Option) Set() *Set {
	if o.set == nil {
		return &Set{}
	}
	return o.set
}

// Key tells options apart, their device and libraries aside.
func (o Option) Key() string { return o.key }

// Merge joins options in order.
func Merge[O ~struct {
	set *Set
	key string
}](opts []O) Set {
	var all Set
	for _, o := range opts {
		s := Option(o).Set()
		all.Prelude += s.Prelude
		all.IncludeDirs = append(all.IncludeDirs, s.IncludeDirs...)
		all.Flags = append(all.Flags, s.Flags...)
		all.Libraries = append(all.Libraries, s.Libraries...)
		all.SaveLater = all.SaveLater || s.SaveLater
		all.Replicated = all.Replicated || s.Replicated
		all.Err = errors.Join(all.Err, s.Err)
		if s.HasDevice {
			all.Device, all.HasDevice = s.Device, true
		}
	}
	return all
}
