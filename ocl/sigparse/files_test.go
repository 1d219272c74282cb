package sigparse

import (
	"maps"
	"slices"
	"testing"
	"testing/fstest"
)

func TestFilesFollowsEveryBranch(t *testing.T) {
	fsys := fstest.MapFS{"unused.h": {}}
	want := map[string]string{
		"k.cl": `#define QUOTE(x) #x
#include QUOTE(pasted.h)
#ifdef cl_khr_fp64
#include "sub/double.h"
#include "missing.h"
#define CHOSEN <chosen.h>
#include CHOSEN
#elif __has_include("asked.h")
#endif
// #include "unused.h"
`,
		"pasted.h": "\n", "asked.h": "\n", "first/chosen.h": "#include_next <chosen.h>\n", "second/chosen.h": "\n",
		"sub/double.h": "#include \"../k.cl\"\n#include \"deep.h\"\n", "sub/deep.h": "int a;\n",
	}
	for name, text := range want {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	fsys["sub/deep.h"].Data = []byte("\ufeffint a;\r\n")
	got, err := Files("k.cl", Config{FS: fsys, IncludeDirs: []string{"first", "second"}})
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", slices.Sorted(maps.Keys(got)), err, slices.Sorted(maps.Keys(want)))
	}
	if _, err := Files("none.cl", Config{FS: fsys}); err == nil {
		t.Error("no error for a missing file")
	}
}
