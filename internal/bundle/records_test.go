package bundle

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/bounds"
	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

const recordedSource = `
kernel void k(global const int *in, global int *out, int n, read_only image2d_t picture, global int *unused) {
	int x = get_global_id(0), table[4];
	if (x >= n || !in) return;
	for (int j = 1; j < n; j *= 2) table[j % 4] = in[x + j];
	out[2 * x] = table[1] + read_imagei(picture, (int2)(x, get_image_height(picture) - 1)).x;
}
kernel void unknown(global int *p) { asm("nop"); }`

// recorded returns a bundle of a source's signatures and records.
func recorded(t testing.TB, name, source string) *Bundle {
	flat, err := cpp.Run([]cpp.Source{{Name: name, Text: source}}, cpp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	unit, failure := clc.Read(flat, nil)
	if failure != nil {
		t.Fatal(failure)
	}
	set := unit.Kernels()
	return &Bundle{Targets: []Target{{Kernels: set.All(), Records: Records{set.Records()}, Size: 1, Binary: []byte("b")}}}
}

func written(t testing.TB, b *Bundle) []byte {
	var out bytes.Buffer
	if err := b.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func recordedManifest(t testing.TB) []byte {
	manifest, err := recorded(t, "k.cl", recordedSource).manifest()
	if err != nil {
		t.Fatal(err)
	}
	return manifest
}

// A record that the analysis makes must never be taken for a damaged one.
func TestRealRecordsComeBack(t *testing.T) {
	sources := map[string]string{
		"k.cl": recordedSource,
		"types.cl": `struct later; typedef struct { char c; float3 v; long n[2]; } s;
			kernel void k(global void *a, global struct later *b, local s *c, s d, float4 e, constant half (*f)[3], sampler_t g, size_t h) {
				if (a && e.y > 0) c[d.n[1] + h].c = ((global char *)b)[d.c];
			}
			struct later { int a[3]; };
			kernel void none(void) {}`,
	}
	files, _ := filepath.Glob("../../.deps/corpus/darktable/*.cl")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		sources[file] = string(text)
	}
	for name, source := range sources {
		want := recorded(t, name, source)
		data := written(t, want)
		got, err := Read(bytes.NewReader(data))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if !bytes.Equal(written(t, got), data) {
			t.Errorf("%s changed on its way", name)
		}
	}
}

func TestOnlyReadableRecordsAreSaved(t *testing.T) {
	target := recorded(t, "k.cl", recordedSource).Targets[0]
	sound := target.Records.Kernels[0]
	got := RecordsOf(sig.NewRecordedSet(target.Kernels, []*access.Kernel{sound, sound})).Kernels
	if !slices.Equal(got, []*access.Kernel{sound, nil}) {
		t.Errorf("got %v", got)
	}
}

func TestWhatIsNotTrusted(t *testing.T) {
	manifest := recordedManifest(t)
	current := fmt.Sprintf(`"analysis":%d,"kernels":[`, access.Version)
	other := fmt.Sprintf(`"analysis":%d,"kernels":["of another shape",`, access.Version+1)
	for name, tc := range map[string]struct {
		manifest         []byte
		version          uint32
		records, strides bool
	}{
		"current":          {manifest, Version, true, true},
		"another analysis": {bytes.Replace(manifest, []byte(current), []byte(other), 1), Version, false, true},
		"format 1":         {manifest, 1, false, false},
	} {
		b, err := decode(tc.version, tc.manifest, []byte("b"))
		if err == nil { // and it stays so when it is saved again
			b, err = Read(bytes.NewReader(written(t, b)))
		}
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		target := b.Targets[0]
		out, unused := target.Kernels[0].Params[1].Use, target.Kernels[0].Params[4].Use
		if target.Records.IsZero() == tc.records || out.Bounded != tc.records || (out.Strides[0].Times == 2) != tc.strides || !unused.Bounded {
			t.Errorf("%s: got %d records, and the uses %+v and %+v", name, len(target.Records.Kernels), out, unused)
		}
	}
}

func TestRecordsMustFitTheirSignatures(t *testing.T) {
	for want, damage := range map[string]func(*Target, *access.Kernel){
		"1 access records for 2": func(t *Target, _ *access.Kernel) { t.Records.Kernels = t.Records.Kernels[:1] },
		"impossible signature":   func(t *Target, _ *access.Kernel) { t.Kernels[0].Params[0].Use.Strides[1].Param = 6 },
		"wasn't analysed":        func(t *Target, _ *access.Kernel) { t.Kernels[0].Usage.Known = false },
		"access 0 is malformed":  func(_ *Target, r *access.Kernel) { r.Accesses[0].Offset = 1 << 20 },
		"lacks its first":        func(_ *Target, r *access.Kernel) { *r = access.Kernel{} },
		"array 1 doesn't fit":    func(_ *Target, r *access.Kernel) { r.Arrays[1].Param = 2 },
		"array 2 doesn't fit":    func(_ *Target, r *access.Kernel) { r.Arrays[2].Elem = 8 },
		"parameter 1 has 2":      func(_ *Target, r *access.Kernel) { r.Arrays[2].Param = 0 },
		"parameter 1 has 0":      func(_ *Target, r *access.Kernel) { r.Arrays[1].Kind = access.Declared },
		"node": func(_ *Target, r *access.Kernel) {
			r.Nodes = append(r.Nodes, access.Node{Op: access.Scalar, Type: access.Int})
		},
	} {
		b := recorded(t, "k.cl", recordedSource)
		damage(&b.Targets[0], b.Targets[0].Records.Kernels[0])
		if _, err := Read(bytes.NewReader(written(t, b))); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// launchWith puts a launch into each of a target's records.
func launchWith(target *Target) {
	for i, record := range target.Records.Kernels {
		if record == nil {
			continue
		}
		k := &target.Kernels[i]
		checker := bounds.NewKernel(k, record).NewChecker()
		checker.Bind(slices.Repeat([]bounds.Arg{{Bytes: []byte{9, 0, 0, 0}, Size: 64, Image: [3]int{9, 9, 1}}}, len(k.Params)))
		checker.Size(bounds.SizeRequest{Spread: 64})
		checker.Check(bounds.Launch{Dims: 1, Global: [3]int{9, 1, 1}})
	}
}

// Whichever number of a record is changed, it is refused or can be used without a panic.
func TestEveryNumberOfARecord(t *testing.T) {
	manifest := recordedManifest(t)
	start := bytes.Index(manifest, []byte(`"records"`))
	taken := 0
	for _, at := range regexp.MustCompile(`-?\d+`).FindAllIndex(manifest[start:], -1) {
		before, after := manifest[:start+at[0]], manifest[start+at[1]:]
		for _, n := range []string{"-1", "0", "1", "2", "3", "8", "17", "99", "9223372036854775807"} {
			func() {
				defer func() {
					if r := recover(); r != nil {
						t.Errorf("%s after %s: %v", n, before[len(before)-40:], r)
					}
				}()
				if b, err := decode(Version, slices.Concat(before, []byte(n), after), []byte("b")); err == nil {
					taken++
					launchWith(&b.Targets[0])
				}
			}()
		}
	}
	if taken == 0 {
		t.Error("no record was used")
	}
}

func TestRecordsYieldToTheLimit(t *testing.T) {
	b := recorded(t, "k.cl", recordedSource)
	b.Source = Text(strings.Repeat("x", MaxManifest-len(recordedManifest(t))))
	got, err := Read(bytes.NewReader(written(t, b)))
	if err != nil {
		t.Fatal(err)
	}
	if !got.Targets[0].Records.IsZero() || b.Targets[0].Records.IsZero() || !reflect.DeepEqual(got.Targets[0].Kernels[1], b.Targets[0].Kernels[1]) {
		t.Error("only the file's records must be left out")
	}
}
