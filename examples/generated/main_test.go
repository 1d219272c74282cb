package main

import (
	"os/exec"
	"testing"
)

func TestGeneratedFileIsCurrent(t *testing.T) {
	gen := exec.Command("go", "run", "github.com/oclrun/oclrun/cmd/oclrun", "gen", "-bare", "-check", "motion.cl")
	if out, err := gen.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestResultsEqualGo(t *testing.T) {
	if err := run(); err != nil {
		t.Fatal(err)
	}
}
