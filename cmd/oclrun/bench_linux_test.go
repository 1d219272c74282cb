package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

// workerIn reports whether a process is at work on a candidate, for a bench that has this folder for temporary files.
func workerIn(folder string) bool {
	for _, path := range ocltest.Must(filepath.Glob("/proc/[0-9]*/cmdline")) {
		if line, _ := os.ReadFile(path); bytes.Contains(line, []byte(workerCommand+"\x00"+folder)) {
			return true
		}
	}
	return false
}

// The kernel never ends, so it is only for a CPU.
func TestASignalEndsBenchAndItsCandidate(t *testing.T) {
	ocltest.NotInShort(t, "it needs a driver that lets a kernel hang")
	f := newFolder(t, map[string]string{"k.cl": "kernel void k(global volatile int *x) { while (x[0] > 0) x[1] += V; }"})
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		var said bytes.Buffer
		temporary := t.TempDir()
		bench := exec.Command(binary, strings.Fields("bench k.cl -device cpu x=1,0 -D V=1,2")...)
		bench.Dir, bench.Env, bench.Stderr = f.dir, append(os.Environ(), "TMPDIR="+temporary), &said
		ocltest.Check(t, bench.Start())
		ocltest.Eventually(t, "the candidate to start", func() bool { return workerIn(temporary) })
		ocltest.Check(t, bench.Process.Signal(signal))
		err := bench.Wait()
		ocltest.Eventually(t, "the candidate to end", func() bool { return !workerIn(temporary) })
		if signal == syscall.SIGTERM {
			ocltest.Refused(t, fmt.Errorf("%w: %s", err, &said), "exit status 1", "interrupted after 0 of 2 candidates")
			ocltest.Equal(t, ocltest.Must(filepath.Glob(temporary+"/oclrun-bench-*")), nil)
		}
	}
}
