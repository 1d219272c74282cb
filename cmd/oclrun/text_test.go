package main

import (
	"strings"
	"testing"
)

func TestLatin1Source(t *testing.T) {
	f := newFolder(t, map[string]string{
		"k.cl": "#include \"k.h\"\n// Gr\xf6\xdfe\nkernel void k(global int *x) { x[get_global_id(0)] = word[0]; }",
		"k.h":  "constant uchar word[] = \"\xe9\";",
	}, noDriver)
	f.oclrun(0, "sig k.cl", "k.cl:3")
	f.oclrun(0, "sig -json k.cl")
	f.oclrun(0, "check -no-build k.cl")
	f.oclrun(0, "gen -package p k.cl")
	if text := f.read("k_ocl.go"); !strings.Contains(text, "\"` + \"\\xe9\" + `\";") {
		t.Errorf("the generated code lacks the literal's byte:\n%s", text)
	}
}
