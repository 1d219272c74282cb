package program_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
)

// shortProgram is the process that the cache tests start. It prints its
// result, and how often it compiled.
func shortProgram(t *testing.T) {
	if os.Getenv("NEW_DRIVER") != "" {
		cl.Intercept(func(fn cl.Func, a []uintptr) uintptr {
			r := cl.Call(fn, a)
			if fn == cl.FnGetDeviceInfo && cl.Param(a[1]) == cl.DriverVersion && a[3] != 0 {
				*(*byte)(cl.Pointer(a[3])) = 'X'
			}
			return r
		})
	}
	if os.Getenv("REFUSE_BINARIES") != "" {
		cl.Intercept(func(fn cl.Func, a []uintptr) uintptr {
			if fn == cl.FnCreateProgramWithBinary {
				return cltest.Refuse(fn, a, -42)
			}
			return cl.Call(fn, a)
		})
	}
	source := "#include \"outer.h\"\n__kernel void k(__global int *x) { x[get_global_id(0)] = INNER + EXTRA; }"
	for i := range len(os.Getenv("MORE_KERNELS")) {
		source += fmt.Sprintf("__kernel void other%d(void) {}", i)
	}
	var libs []*ocl.Library
	if text := os.Getenv("LIBRARY"); text != "" {
		libs = append(libs, ot.Must(ocl.Compile(text)))
	}
	p := ot.Must(ocl.Build(source, ocl.IncludeDir(os.Getenv("HEADERS")), ocl.Define("EXTRA", "0"+os.Getenv("EXTRA")), ocl.Link(libs...)))
	if os.Getenv("BUILD_ONLY") != "" {
		fmt.Printf("result 0, compiles %d.\n", ot.Device(t).Stats().Compiles)
		return
	}
	x := make([]int32, 100)
	ot.Check(t, p.Run("k", x))
	ot.Equal(t, x, sample.Constant(100, x[0]))
	fmt.Printf("result %d, compiles %d.\n", x[0], ot.Device(t).Stats().Compiles)
}

type cacheTest struct {
	*testing.T
	headers, cache string
}

func newCacheTest(t *testing.T) *cacheTest {
	if ot.InChild() {
		shortProgram(t)
		return nil
	}
	ot.NotOnOclgrind(t, "its programs stay out of the disk cache")
	c := &cacheTest{t, t.TempDir(), t.TempDir()}
	write(t, c.headers+"/outer.h", `#include "inner.h"`)
	write(t, c.headers+"/inner.h", "#define INNER 10")
	return c
}

func (c *cacheTest) env(more ...string) []string {
	return append([]string{"HEADERS=" + c.headers, "OCL_CACHE=" + c.cache}, more...)
}

func (c *cacheTest) expect(result, compiles int, env ...string) {
	c.Helper()
	if out, want := ot.Child(c.T, c.env(env...)...), fmt.Sprintf("result %d, compiles %d.", result, compiles); !strings.Contains(out, want) {
		c.Fatalf("with %v, want %q:\n%s", env, want, out)
	}
}

func (c *cacheTest) entry() string {
	entries := ot.Must(filepath.Glob(c.cache + "/v1/[0-9a-f]*"))
	if len(entries) != 1 {
		c.Fatalf("the cache holds %v", entries)
	}
	return entries[0]
}

func TestCacheKey(t *testing.T) {
	ot.NotInShort(t, "it compiles in several processes")
	if c := newCacheTest(t); c != nil {
		c.expect(10, 1)
		c.expect(10, 0)
		c.expect(11, 1, "EXTRA=1")
		c.expect(10, 1, "NEW_DRIVER=1")
		c.expect(10, 1, "OCL_CACHE=off")
		c.expect(10, 1, "MORE_KERNELS=xxxxxxxxxx")
		c.expect(10, 0, "MORE_KERNELS=xxxxxxxxxx")
		const library, call = "LIBRARY=int five(void) { return 5; }", "EXTRA=+five()"
		c.expect(0, 2, library, call, "BUILD_ONLY=1")
		c.expect(15, 0, library, call)
		c.expect(15, 0, library, call)
		write(t, c.headers+"/inner.h", "#define INNER 20")
		c.expect(20, 1)
		c.expect(20, 0)
	}
}

func TestDamageIsAMiss(t *testing.T) {
	c := newCacheTest(t)
	if c == nil {
		return
	}
	c.expect(10, 1)
	path := c.entry()
	good := ot.Must(os.ReadFile(path))
	flipped := bytes.Clone(good)
	flipped[len(good)/2] ^= 4
	for _, damaged := range [][]byte{good[:len(good)-1], good[:20], flipped, nil, append(bytes.Clone(good[:len(good)/2]), make([]byte, len(good)/2)...)} {
		write(t, path, string(damaged))
		c.expect(10, 1)
	}
	c.expect(10, 0)
	c.expect(10, 1, "REFUSE_BINARIES=1")

	ot.Check(t, os.Rename(path, filepath.Join(filepath.Dir(path), "tmp-123"))) // as a killed writer leaves it
	ot.Check(t, os.Mkdir(path, 0o700))
	c.expect(10, 1)
	c.expect(10, 0)

	c.expect(10, 1, "OCL_CACHE="+c.headers+"/outer.h/not a folder")
	ot.Check(t, os.Chmod(filepath.Dir(path), 0o777)) // anyone could have planted the entry
	c.expect(10, 1)
}

func TestProcessesRaceOnAnEmptyCache(t *testing.T) {
	ot.NotInShort(t, "it compiles in several processes")
	c := newCacheTest(t)
	if c == nil {
		return
	}
	var wg sync.WaitGroup
	for range 16 {
		wg.Go(func() {
			if out, err := ot.Command(t, c.env()...).CombinedOutput(); err != nil || !bytes.Contains(out, []byte("result 10,")) {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
	wg.Wait()
	c.expect(10, 0)
	if info := ot.Must(os.Stat(c.entry())); info.Mode().Perm() != 0o600 {
		t.Errorf("the entry is %v", info)
	}
}

func TestCacheKeepsPoCLsCodeForEachSize(t *testing.T) {
	ot.NotInShort(t, "it compiles in several processes")
	if c := newCacheTest(t); c != nil {
		c.expect(10, 1, ot.PoCL(t, "POCL_CACHE_DIR="+t.TempDir())...)
		entry := ot.Must(os.ReadFile(c.entry()))
		for _, code := range []string{"64-1-1-goffs0-smallgrid/k.so", "1-1-1-smallgrid/k.so"} {
			if !bytes.Contains(entry, []byte(code)) {
				t.Errorf("the entry lacks %s", code)
			}
		}
		c.expect(10, 0, ot.PoCL(t, "POCL_CACHE_DIR="+t.TempDir())...)
	}
}
