package cpp

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

func TestShippedHeadersComeAfterTheUsersOwn(t *testing.T) {
	own := fstest.MapFS{
		"own/oclrun/random.h":  {Data: []byte("int mine;")},
		"next/oclrun/random.h": {Data: []byte("int mine;\n#include_next <oclrun/random.h>")},
	}
	for _, c := range []struct {
		include, dir              string
		isShipped, isOwn, mayVary bool
	}{
		{"<oclrun/random.h>", "", true, false, false},
		{`"oclrun/random.h"`, "", true, false, true},
		{"<oclrun/random.h>", "elsewhere", true, false, true},
		{"<oclrun/random.h>", "own", false, true, true},
		{"<oclrun/random.h>", "next", true, true, true},
	} {
		source := Source{Name: "k.cl", Text: "#if __has_include(" + c.include + ")\n#include " + c.include + "\n#endif"}
		cfg := Config{FS: own, IncludeDirs: strings.Fields(c.dir)}
		got, err := Run([]Source{source}, cfg)
		if err != nil {
			t.Fatal(err)
		}
		isShipped, isOwn := strings.Contains(got.Flat, "oclrun_philox"), strings.Contains(got.Flat, "mine")
		if isShipped != c.isShipped || isOwn != c.isOwn || got.LooksForFiles != c.mayVary {
			t.Errorf("%+v: got %v, %v, %v", c, isShipped, isOwn, got.LooksForFiles)
		}
		files, err := Gather(source, cfg)
		if _, listed := files["<oclrun/random.h>"]; listed || err != nil || (len(files) == 2) != c.isOwn {
			t.Errorf("%+v: Gather gives %d files, %v", c, len(files), err)
		}
	}
	if _, err := Run([]Source{{Name: "k.cl", Text: "#include <oclrun/nothing.h>"}}, Config{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a header that isn't shipped: %v", err)
	}
}
