package program

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/config"
	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/option"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/built"
)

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

// compilerKey covers what decides how a device's compiler works, apart from its flags. A driver's settings can
// add extensions or options while its identity stays the same.
func compilerKey(d *rt.Device) string {
	i := &d.Info
	return fmt.Sprintf("%s %q %t %t %x", identityKey(i.Identity), i.Extensions, i.Double, i.Images, settings.key())
}

// A settingsHistory follows the environment variables that change compilers. Some drivers read one at each build,
// and others only once, so a key covers all that they have been since the process started.
type settingsHistory struct {
	mu     sync.Mutex
	latest []string  // guarded by mu
	sum    built.Key // guarded by mu
}

var settings = func() *settingsHistory {
	h := new(settingsHistory)
	h.key()
	return h
}()

func (h *settingsHistory) key() built.Key {
	h.mu.Lock()
	defer h.mu.Unlock()
	if now := config.Variables(driver.ChangesCode); !slices.Equal(now, h.latest) {
		h.latest, h.sum = now, hash(append([]string{string(h.sum[:])}, now...)...)
	}
	return h.sum
}

// key covers all that a binary depends on. The text holds the defines, every included file, and the outcome of
// every condition.
func (u *unit) key() built.Key {
	parts := []string{fmt.Sprint(entryFormat, u.library), compilerKey(u.dev), strings.Join(u.Flags, " "), u.src.guard, u.src.guarded}
	for _, name := range slices.Sorted(maps.Keys(u.src.asked.defined)) {
		parts = append(parts, name, u.src.asked.defined[name])
	}
	for _, lib := range u.libs {
		parts = append(parts, string(originOf(lib).key[:]))
	}
	// One text may come from several requests, and the program keeps what this one says of itself.
	parts = append(parts, u.digest)
	for _, s := range u.src.Searches {
		parts = append(parts, s.Name, fmt.Sprint(s.Found))
	}
	return hash(parts...)
}

// Key implements built.Origin.
func (o *origin) Key() built.Key { return o.key }

func init() { option.KeyOf = keyOf }

func keyOf(source string, s option.Set) (key string, err error) {
	r := request{sources: []Source{{Text: source}}}
	err = withTarget(s, func(t *target) error {
		return t.agree(r.allSources(t, headers(t.libs)), nil, func(src *reading) error {
			key = fmt.Sprintf("%x", (&unit{target: t, request: r, src: src}).key())
			return src.failure
		})
	})
	return key, err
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

// searches returns bundle.Bundle.Includes. A search is named by its directive, and by a hash of those that led
// to it, so the names are the same wherever the files lie.
func (u *unit) searches() map[string]string {
	if u.digest != "" {
		return u.includes // a bundle's source has its files filled in
	}
	found := map[string]string{}
	names := []string{""} // as Search.From counts
	for _, s := range u.src.Searches {
		name := fmt.Sprintf("%s %.8x", s.Name, hash(names[s.From]))
		names = append(names, name)
		found[name] = fmt.Sprintf("%.16x", hash(fmt.Sprint(s.Found), s.Text))
	}
	for _, lib := range u.libs {
		o := originOf(lib)
		for name, content := range o.includes {
			found[fmt.Sprintf("%s %.16s", name, o.digest)] = content
		}
	}
	return found
}
