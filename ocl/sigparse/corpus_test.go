package sigparse

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/cltest"
)

// corpus returns the folder of real kernels that scripts/corpus.sh unpacks.
func corpus(t testing.TB, name string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("reads real kernels")
	}
	dir, err := filepath.Abs(filepath.Join("..", "..", ".deps", "corpus", name))
	if err == nil {
		_, err = os.Stat(dir)
	}
	if err != nil {
		t.Fatalf("the kernels of %s are missing; make test unpacks them: %v", name, err)
	}
	return dir
}

func darktableFiles(t testing.TB) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(corpus(t, "darktable"), "*.cl"))
	if err != nil || len(files) < 36 {
		t.Fatalf("found %d of darktable's files: %v", len(files), err)
	}
	return files
}

// agree compares kernels with what the driver reports, and returns how many parameters it compared.
func agree(t *testing.T, kernels []Kernel, want map[string][]cltest.ArgInfo) (params int) {
	t.Helper()
	if len(kernels) != len(want) {
		t.Errorf("found %d kernels, the driver %d", len(kernels), len(want))
	}
	for _, k := range kernels {
		args, ok := want[k.Name]
		if !ok || len(args) != len(k.Params) {
			t.Errorf("%s: found %d parameters, the driver %d (has it: %v)", k.Name, len(k.Params), len(args), ok)
			continue
		}
		for i, p := range k.Params {
			got := cltest.ArgInfo{
				Name: p.Name, TypeName: p.TypeName, Space: p.Space.String(),
				Const: p.Const, Restrict: p.Restrict, Volatile: p.Volatile, Pipe: p.Type.Kind == Pipe,
			}
			if p.Access != NoAccess {
				got.Access = p.Access.String()
			}
			if p.Type.Kind == Pointer && p.Type.Elem.Kind == Array {
				got.TypeName = args[i].TypeName // drivers spell these each in their own way
			}
			// PoCL's headers rename every built-in function, and so a parameter called length or mix.
			args[i].Name = strings.TrimPrefix(args[i].Name, "_cl_")
			if got != args[i] {
				t.Errorf("%s (%s):\n got %+v\nwant %+v", k.Name, p.Pos, got, args[i])
			}
			params++
		}
	}
	return params
}

// agreeOnFile has the driver build the flattened file, which also shows that it needs no other.
func agreeOnFile(t *testing.T, oracle *cltest.Raw, path string, cfg Config) (kernels []Kernel, params int) {
	t.Helper()
	kernels, err := ParseFile(path, cfg)
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	res, err := cpp.Run([]cpp.Source{{Name: path, Text: string(text)}}, cpp.Config{Defines: cfg.Defines})
	if err != nil {
		t.Fatal(err)
	}
	var defines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(cfg.Defines)) {
		defines.WriteString("#define " + name + " " + cfg.Defines[name] + "\n")
	}
	want, err := oracle.ArgInfo(defines.String()+res.Flat, "-cl-opt-disable -w")
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	for _, k := range kernels {
		if !k.Usage.Known {
			t.Errorf("%s: the body isn't understood: %s", k.Name, k.Usage.Why)
		}
	}
	return kernels, agree(t, kernels, want)
}

func TestDarktable(t *testing.T) {
	files := darktableFiles(t)
	oracle := cltest.Oracle(t)
	var kernels, params int
	for _, path := range files {
		k, n := agreeOnFile(t, oracle, path, Config{})
		kernels, params = kernels+len(k), params+n
	}
	t.Logf("%d files, %d kernels, %d parameters", len(files), kernels, params)
	if kernels < 289 || params < 2438 {
		t.Errorf("compared only %d kernels and %d parameters", kernels, params)
	}
}

// hashcatConfig has the options that hashcat gives a CPU.
func hashcatConfig() Config {
	defines := map[string]string{"INCLUDE_PATH": ".", "XM2S(x)": "#x", "M2S(x)": "XM2S(x)"}
	for _, d := range strings.Fields(`KERNEL_STATIC=1 VENDOR_ID=64 DEVICE_TYPE=2 LOCAL_MEM_TYPE=2 VECT_SIZE=1
		CUDA_ARCH=0 DGST_R0=0 DGST_R1=1 DGST_R2=2 DGST_R3=3 DGST_ELEM=4 KERN_TYPE=0 ATTACK_EXEC=11 ATTACK_KERN=0
		ATTACK_MODE=0 FIXED_LOCAL_SIZE=8 FIXED_LOCAL_SIZE_COMP=8 SCRYPT_N=16 SCRYPT_R=1 SCRYPT_P=1 SCRYPT_TMTO=1
		SCRYPT_TMP_ELEM=8 DESCRYPT_SALT=0`) {
		name, value, _ := strings.Cut(d, "=")
		defines[name] = value
	}
	return Config{Defines: defines}
}

func TestHashcat(t *testing.T) {
	dir := corpus(t, "hashcat")
	oracle := cltest.Oracle(t)
	var kernels, params int
	for _, name := range []string{
		"m00000_a0-optimized.cl", "m00900_a3-optimized.cl", "m02000_a1-optimized.cl", "m00100_a1-pure.cl", "m19000-pure.cl",
	} {
		k, n := agreeOnFile(t, oracle, filepath.Join(dir, name), hashcatConfig())
		for _, k := range k {
			if strings.HasPrefix(k.Name, name[:6]) { // its whole parameter list is a macro
				kernels++
			}
		}
		params += n
	}
	t.Logf("%d kernels, %d parameters", kernels, params)
	if kernels < 20 {
		t.Errorf("compared only %d kernels", kernels)
	}
}
