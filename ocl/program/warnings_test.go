package program

import (
	"slices"
	"testing"
)

func TestReadWarnings(t *testing.T) {
	text := stamped("#ifdef A\n#endif\n#line 7 \"my k.cl\"\nfirst\nsecond\n")
	for driver, test := range map[string]struct {
		log  string
		want warnings
	}{
		"PoCL": {
			"warning: my k.cl:7:2: twice\nwarning: my k.cl:7:2: twice\nwarning: <oclrun>:2:1: guard\n" +
				"warning: my k.cl:8:3 <Spelling=<defines>:2:11>: in a macro\n",
			warnings{"my k.cl:7:2: warning: twice", "my k.cl:8:3: warning: in a macro"},
		},
		"Intel": {
			"Compilation started\n12:7:1: warning: one\n    8 | second\n      | ^\nCompilation done\n" +
				"remark: <unknown>:0:0: Kernel was 16-way vectorized\nwarning: <unknown>:0:0: loop not unrolled\nDone.",
			warnings{"my k.cl:8:1: warning: one", "warning: loop not unrolled"},
		},
		"NVIDIA": {
			"<kernel>:3:1: warning: guard\n<kernel>:6:1: note: of the guard\n<kernel>:7:4: warning: one\nsecond\n   ^\n" +
				"<kernel>:6:1: note: here\n(): Warning: Function k is a kernel, so overriding noinline attribute.\n",
			warnings{"my k.cl:8:4: warning: one\nmy k.cl:7:1: note: here"},
		},
	} {
		got := readWarnings(locate(test.log, text))
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", driver, got, test.want)
		}
		stored, ok := decodeEntry(entry{warnings: got, binary: []byte("\n")}.encode())
		if !ok || !slices.Equal(stored.warnings, got) || string(stored.binary) != "\n" {
			t.Errorf("%s: the cache gives back %+v", driver, stored)
		}
	}
}
