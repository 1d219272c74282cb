package main

import (
	"errors"
	"os/exec"
	"testing"

	"github.com/oclrun/oclrun/ocl"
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

func TestAWrapperRefusesAnOverrun(t *testing.T) {
	prog, err := BuildMotion()
	if err != nil {
		t.Fatal(err)
	}
	defer prog.Close()
	particles, totals := make([]Particle, n), make([]float32, n/group-1)
	err = Weigh(prog, particles, MotionOut(totals), group, ocl.Over(particles), ocl.LocalSize(group))
	e, ok := errors.AsType[*ocl.BoundsError](err)
	if !ok || e.Param != "totals" || e.File != "motion.cl" || e.Line != 17 || e.Index != int64(len(totals)) {
		t.Errorf("got %v", err)
	}
}
