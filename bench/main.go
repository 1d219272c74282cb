// Bench times oclrun and its peers by turns in one run, checks every result,
// and writes a table of ratios and a plot. docs/performance.md has the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot/plotter"

	"github.com/oclrun/oclrun/ocl"
)

type bench struct {
	report
	dev    *ocl.Device
	c      *peer
	temp   string
	rounds int
	small  bool
}

var suites = []struct {
	name string
	run  func(*bench) error
}{
	{"launch", (*bench).launches}, {"vecmul", (*bench).vecmuls}, {"prime", (*bench).prime},
	{"matmul", (*bench).matmuls}, {"build", (*bench).builds}, {"cluster", (*bench).clusters},
	{"scalar", (*bench).scalar}, {"stencil", (*bench).stencil}, {"heavy", (*bench).heavy}, {"checked", (*bench).checked},
	{"algo", (*bench).algorithms}, {"factors", (*bench).residentFactors}, {"gonum", (*bench).largeGonum}, {"sizes", (*bench).smallGonum},
}

func main() {
	log.SetFlags(0)
	if os.Getenv(childVariable) != "" {
		firstResult()
		return
	}
	if os.Getenv(simulatedVariable) != "" {
		simulated()
		return
	}
	var names []string
	for _, s := range suites {
		names = append(names, s.name)
	}
	var b bench
	only := flag.String("only", strings.Join(names, ","), "the suites to run")
	out := flag.String("out", "bin/bench-results", "the folder for results.md and vecmul.png")
	flag.IntVar(&b.rounds, "rounds", 9, "turns that each entrant gets")
	flag.BoolVar(&b.small, "small", false, "use small sizes, to try the benchmark out")
	flag.Parse()
	chosen := strings.Split(*only, ",")
	if b.rounds < 1 || flag.NArg() > 0 || slices.ContainsFunc(chosen, func(s string) bool { return !slices.Contains(names, s) }) {
		flag.Usage()
		os.Exit(2)
	}
	if err := b.run(chosen, *out); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(chosen []string, out string) (err error) {
	if b.dev, err = ocl.Default(); err != nil {
		return err
	}
	if b.temp, err = os.MkdirTemp("", "oclrun-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.temp)
	if err := errors.Join(os.MkdirAll(out, 0o755), os.Setenv("OCL_CACHE", b.temp)); err != nil {
		return err
	}
	table, err := os.Create(filepath.Join(out, "results.md"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, table.Close()) }()
	b.report = report{w: io.MultiWriter(os.Stdout, table), curves: map[string]plotter.XYs{}}
	name := b.dev.Info().Name
	b.c = startC(b.temp, name)
	defer b.c.stop()

	b.header(b.dev.Info().String(), b.rounds)
	for _, s := range suites {
		if slices.Contains(chosen, s.name) {
			if err := s.run(b); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	return b.plot(filepath.Join(out, "vecmul.png"), name)
}

func (b *bench) onGPU() bool { return b.dev.Info().Type == "gpu" }
