package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
)

func sample(t testing.TB) (*Bundle, []byte) {
	k := recorded(t, "k.cl", "typedef struct { char c; float3 v[2]; } s; __kernel void k(__global s *p, int n) { p[get_global_id(0)].c = n; }").Targets[0]
	b := &Bundle{Digest: "d", Flags: []string{"-w"}, Source: "text", Targets: []Target{{Kernels: k.Kernels, Records: k.Records, Binary: []byte("first")}, {Binary: []byte("second")}}}
	return b, written(t, b)
}

func TestRoundTripAndDamage(t *testing.T) {
	want, data := sample(t)
	if got, err := Read(bytes.NewReader(data)); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	for i := range data {
		flipped := bytes.Clone(data)
		flipped[i] ^= 1 << (i % 8)
		for _, damaged := range [][]byte{data[:i], flipped} {
			if _, err := Read(bytes.NewReader(damaged)); err == nil || !strings.Contains(err.Error(), "damaged") && !strings.Contains(err.Error(), "truncated") {
				t.Fatalf("damage at byte %d gave %v", i, err)
			}
		}
	}
}

func TestHeaderCannotCauseAnAllocation(t *testing.T) {
	_, data := sample(t)
	binary.LittleEndian.PutUint64(data[len(magic)+8:], MaxSize)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Read(bytes.NewReader(data))
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err == nil || used > 1<<20 {
		t.Errorf("%d bytes were allocated; %v", used, err)
	}
}

// FuzzRead gives any manifest a right header and checksum, so that it gets past them.
func FuzzRead(f *testing.F) {
	_, data := sample(f)
	f.Add(data[headerSize:len(data)-sha256.Size-11], []byte("firstsecond"))
	f.Add([]byte(`{"targets":[{"size":1,"kernels":[{"params":[{"type":{"kind":"vector","len":2}}]}]}]}`), data)
	f.Add(recordedManifest(f), []byte("b"))
	type host struct {
		C int8
		V [2][3]float32
	}
	f.Fuzz(func(t *testing.T, manifest, rest []byte) {
		_, _ = Read(bytes.NewReader(rest)) // it must not panic
		file := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32([]byte(magic), Version), uint32(len(manifest)))
		file = binary.LittleEndian.AppendUint64(file, uint64(headerSize+len(manifest)+len(rest)+sha256.Size))
		file = append(append(file, manifest...), rest...)
		sum := sha256.Sum256(file)
		b, err := Read(bytes.NewReader(append(file, sum[:]...)))
		if err != nil {
			return
		}
		var binaries []byte
		for _, target := range b.Targets {
			binaries = append(binaries, target.Binary...)
			launchWith(&target)
			for _, k := range target.Kernels {
				for _, p := range k.Params {
					if p.Type.Kind == sig.Pointer {
						_, _ = layout.Match(reflect.TypeFor[host](), p.Type.Elem, true) // nor must this
					}
				}
			}
		}
		if !bytes.Equal(binaries, rest) {
			t.Error("the binaries differ from the file's")
		}
	})
}
