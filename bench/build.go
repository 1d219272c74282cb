package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/oclrun/oclrun/ocl"
)

const childVariable = "OCLRUN_BENCH_FIRST_RESULT"

// firstResult is a short program. It prints the seconds from an open device to its result.
func firstResult() {
	dev, err := ocl.Default()
	if err != nil {
		log.Fatal(err)
	}
	v, start := newVectors(1024), time.Now()
	err = v.run()
	took := time.Since(start)
	if err := errors.Join(err, v.check()); err != nil {
		log.Fatal(err)
	}
	if strconv.FormatInt(dev.Stats().Compiles, 10) != os.Getenv(childVariable) {
		log.Fatalf("the program compiled %d times", dev.Stats().Compiles)
	}
	fmt.Print(took.Seconds())
}

// process runs firstResult with the driver's own cache empty.
func (b *bench) process(cache string, compiles int) (float64, error) {
	self, err1 := os.Executable()
	empty, err2 := os.MkdirTemp(b.temp, "")
	if err := errors.Join(err1, err2); err != nil {
		return 0, err
	}
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), fmt.Sprint(childVariable, "=", compiles), "OCL_CACHE="+cache, "POCL_CACHE_DIR="+empty, "CUDA_CACHE_PATH="+empty)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(string(out), 64)
}

func (b *bench) builds() error {
	t := times{}
	const first, second, whole, linked = "the first process", "second", "the whole source", "linked"
	library := ""
	for i := range 400 {
		library += fmt.Sprintf("float f%d(float x) { for (int i = 0; i < %d; i++) x = sin(x) * %d.5f + exp(-x * x) / (2 + cos(x)); return x; }\n", i, i%5+1, i)
	}
	var bundle bytes.Buffer
	lib, err := ocl.Compile(library)
	if err == nil {
		err = lib.Export(&bundle)
	}
	if err == nil {
		lib, err = ocl.LoadLibrary(&bundle)
	}
	if err != nil {
		return err
	}
	for range min(b.rounds, 5) {
		cache, err := os.MkdirTemp(b.temp, "")
		add := func(name string) func(float64, error) {
			return func(seconds float64, failure error) {
				t[name], err = append(t[name], seconds), errors.Join(err, failure)
			}
		}
		add(first)(b.process(cache, 1))
		add(second)(b.process(cache, 0))
		add(whole)(buildGenerated(library))
		add(linked)(buildGenerated("", ocl.Link(lib)))
		if err != nil {
			return err
		}
	}
	b.compare("a second process's first result", t, second, first)
	b.compare("a new kernel, linked to 400 functions", t, linked, whole)
	return nil
}

// buildGenerated times the build of a kernel that no cache has seen.
func buildGenerated(before string, opts ...ocl.BuildOption) (float64, error) {
	start := time.Now()
	p, err := ocl.Build(fmt.Sprintf("%s__kernel void k(__global float *x) { *x = f0(*x) + %d %% 1; }", before, start.UnixNano()), opts...)
	took := time.Since(start)
	if err != nil {
		return 0, err
	}
	defer p.Close()
	var x float32
	err = p.Run("k", &x)
	if err == nil && !(math.Abs(float64(x)-1.0/3) < 1e-5) {
		err = errWrong
	}
	return took.Seconds(), err
}
