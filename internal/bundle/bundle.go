// Package bundle reads and writes the file format that docs/bundles.md describes.
package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/driver"
)

const (
	// Version is the format that Write writes. Read reads every one up to it.
	Version = 2
	// MaxSize bounds a bundle, and MaxManifest its JSON.
	MaxSize     = 1 << 30
	MaxManifest = 32 << 20

	// The magic's line ends and high bit show a file that was handled as text.
	magic      = "\x89OCLB\r\n\x1a"
	headerSize = len(magic) + 4 + 4 + 8
)

// Bundle is a program or a library, for any number of devices.
type Bundle struct {
	Library bool `json:"library,omitempty"`
	// Digest identifies the source and options, so that only like bundles merge.
	Digest string   `json:"digest"`
	Flags  []string `json:"flags,omitempty"`
	Source Text     `json:"source,omitempty"`
	// Libraries are those that Source is to be linked to.
	Libraries []Library `json:"libraries,omitempty"`
	// Includes has a hash of what each search for a file found. Devices may take other branches, and so make other
	// searches, but bundles merge only if the same search found the same.
	Includes map[string]string `json:"includes,omitempty"`
	Targets  []Target          `json:"targets"`
}

// A Library is what it takes to compile one again.
type Library struct {
	Digest string   `json:"digest"`
	Flags  []string `json:"flags,omitempty"`
	Source Text     `json:"source"`
}

// Target is what one kind of device needs. Signatures are per target, since a
// compiler's own macros may change them.
type Target struct {
	Device    driver.Identity `json:"device"`
	Kernels   []sig.Kernel    `json:"kernels,omitempty"`
	Records   Records         `json:"records,omitzero"`
	Interface sig.Interface   `json:"interface,omitzero"`
	// Header is set only while the target is stored: it is Interface.Header, if that isn't UTF-8.
	Header    Text          `json:"header,omitempty"`
	Variables sig.Variables `json:"variables,omitempty"`
	// Silent says that the binary never calls printf.
	Silent bool   `json:"silent,omitempty"`
	Size   int    `json:"size"`
	Binary []byte `json:"-"`
}

func isNil[T any](stream T) bool {
	v := reflect.ValueOf(stream)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}

// Write writes b.
func (b *Bundle) Write(w io.Writer) error {
	if isNil(w) {
		return errors.New("the writer is nil")
	}
	size := headerSize + sha256.Size
	for i := range b.Targets {
		b.Targets[i].Size = len(b.Targets[i].Binary)
		size += b.Targets[i].Size
	}
	manifest, err := b.manifest()
	if err != nil {
		return err
	}
	if size += len(manifest); size > MaxSize || len(manifest) > MaxManifest {
		return fmt.Errorf("the bundle would pass its limits of %d bytes, with %d for signatures and source", MaxSize, MaxManifest)
	}
	out := append(make([]byte, 0, size), magic...)
	out = binary.LittleEndian.AppendUint32(out, Version)
	out = binary.LittleEndian.AppendUint32(out, uint32(len(manifest)))
	out = binary.LittleEndian.AppendUint64(out, uint64(size))
	out = append(out, manifest...)
	for _, t := range b.Targets {
		out = append(out, t.Binary...)
	}
	sum := sha256.Sum256(out)
	_, err = w.Write(append(out, sum[:]...))
	return err
}

// manifest returns b's JSON. The records are left out if they are what makes it too large.
func (b *Bundle) manifest() ([]byte, error) {
	stored := *b
	stored.Targets = slices.Clone(b.Targets)
	for i := range stored.Targets {
		if t := &stored.Targets[i]; !utf8.ValidString(t.Interface.Header) {
			t.Header, t.Interface.Header = Text(t.Interface.Header), ""
		}
	}
	text, err := json.Marshal(stored)
	if err != nil || len(text) <= MaxManifest {
		return text, err
	}
	for i := range stored.Targets {
		stored.Targets[i].Records = Records{}
	}
	return json.Marshal(stored)
}

// Read reads and checks a bundle. It allocates in step with what r delivers,
// never by what the header claims.
func Read(r io.Reader) (*Bundle, error) {
	if isNil(r) {
		return nil, errors.New("the reader is nil")
	}
	var buf bytes.Buffer
	if _, err := buf.ReadFrom(io.LimitReader(r, int64(headerSize))); err != nil {
		return nil, err
	}
	head := buf.Bytes()
	if n := min(len(head), len(magic)); n == 0 || string(head[:n]) != magic[:n] {
		return nil, errors.New("this is not an oclrun bundle, or its start is damaged")
	}
	if len(head) < headerSize {
		return nil, errors.New("the bundle is truncated")
	}
	version := binary.LittleEndian.Uint32(head[len(magic):])
	manifest := uint64(binary.LittleEndian.Uint32(head[len(magic)+4:]))
	size := binary.LittleEndian.Uint64(head[len(magic)+8:])
	if version == 0 || version > Version {
		return nil, fmt.Errorf("the bundle has format version %d, but this oclrun reads up to %d; it is damaged, or needs a newer oclrun", version, Version)
	}
	if size > MaxSize || manifest > MaxManifest || size < uint64(headerSize)+manifest+sha256.Size {
		return nil, errors.New("the bundle is damaged: its header gives impossible sizes")
	}
	if _, err := buf.ReadFrom(io.LimitReader(r, int64(size)-int64(headerSize))); err != nil {
		return nil, err
	}
	data := buf.Bytes()
	if uint64(len(data)) < size {
		return nil, fmt.Errorf("the bundle is truncated or damaged: it has %d of %d bytes", len(data), size)
	}
	body := data[:size-sha256.Size]
	if sha256.Sum256(body) != [sha256.Size]byte(data[len(body):]) {
		return nil, errors.New("the bundle is damaged: its checksum is wrong")
	}
	b, err := decode(version, body[headerSize:][:manifest], body[headerSize:][manifest:])
	if err != nil {
		return nil, fmt.Errorf("the bundle is malformed: %w", err)
	}
	return b, nil
}

func decode(version uint32, manifest, binaries []byte) (*Bundle, error) {
	var b Bundle
	if err := json.Unmarshal(manifest, &b); err != nil {
		return nil, err
	}
	for i := range b.Targets {
		t := &b.Targets[i]
		if t.Size < 1 || t.Size > len(binaries) {
			return nil, errors.New("a binary lies outside it")
		}
		t.Binary, binaries = binaries[:t.Size], binaries[t.Size:]
		for _, k := range t.Kernels {
			for _, p := range k.Params {
				if !sound(p.Type) || !soundStrides(p.Use, len(k.Params)) || min(k.WorkGroupSize[0], k.WorkGroupSize[1], k.WorkGroupSize[2]) < 0 {
					return nil, fmt.Errorf("kernel %q has an impossible signature", k.Name)
				}
			}
		}
		t.Interface.Header, t.Header = t.Interface.Header+string(t.Header), ""
		if version == 1 && (!b.Library || slices.ContainsFunc(b.Flags, allowsVariables)) {
			t.Variables = sig.UnknownVariables
		}
		t.forgetUntrusted(version)
		if err := t.checkRecords(); err != nil {
			return nil, err
		}
	}
	if len(binaries) > 0 {
		return nil, errors.New("it has bytes that belong to no binary")
	}
	return &b, nil
}

// allowsVariables reports whether a flag selects a language that has program-scope variables.
func allowsVariables(flag string) bool {
	std, ok := strings.CutPrefix(strings.ToUpper(flag), "-CL-STD=")
	return ok && !strings.HasPrefix(std, "CL1.")
}

// soundStrides reports whether each stride names a parameter or a dimension that exists.
func soundStrides(use sig.Use, params int) bool {
	return !slices.ContainsFunc(use.Strides[:], func(s sig.Stride) bool {
		return s.Param < 0 || int(s.Param) > params || s.Global < 0 || s.Global > 3
	})
}

// sound reports whether t's parts lie within it, which repacking relies on.
func sound(t *sig.Type) bool {
	const maxType = 1 << 31
	if t == nil || t.Size < 0 || t.Size > maxType {
		return false
	}
	switch t.Kind {
	case sig.Int, sig.Uint, sig.SizeT:
		return t.Size == 1 || t.Size == 2 || t.Size == 4 || t.Size == 8
	case sig.Float:
		return t.Size == 2 || t.Size == 4 || t.Size == 8
	case sig.Bool:
		return t.Size == 1
	case sig.Pointer:
		return sound(t.Elem)
	case sig.Vector, sig.Array:
		return sound(t.Elem) && t.Len >= 0 && t.Len <= maxType && t.Len*t.Elem.Size <= t.Size
	}
	for _, f := range t.Fields {
		if !sound(f.Type) || f.Offset < 0 || f.Offset > t.Size-f.Type.Size {
			return false
		}
	}
	return true
}
