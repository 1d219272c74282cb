// Package ocltest sets tests up with real devices.
package ocltest

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl/device"
)

const childVariable = "OCLTEST_CHILD"

// Main runs a package's tests with a disk cache of their own, and names the device.
// With OCLTEST_STRICT=1 they and their child processes run under the layer of package strict.
func Main(m *testing.M) {
	useStrictLayer()
	if InChild() {
		os.Exit(checkStrictLayer(m.Run()))
	}
	dir, err := os.MkdirTemp("", "oclrun-test-")
	if err == nil {
		err = os.Setenv("OCL_CACHE", dir)
	}
	if err != nil {
		panic(err)
	}
	if dev, err := device.Default(); err == nil {
		fmt.Println("device:", dev.Info().Identity)
	}
	code := checkStrictLayer(m.Run())
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// InChild reports whether Child started this process.
func InChild() bool { return os.Getenv(childVariable) != "" }

// Command returns a process that runs only the calling top-level test, with more environment.
func Command(t *testing.T, env ...string) *exec.Cmd {
	name, _, _ := strings.Cut(t.Name(), "/")
	cmd := exec.Command(os.Args[0], "-test.v", "-test.timeout=15m", "-test.run=^"+name+"$", fmt.Sprint("-test.short=", testing.Short()))
	cmd.Env = append(append(os.Environ(), childVariable+"=1"), env...)
	return cmd
}

// Child runs Command, which must pass, and returns its output.
func Child(t *testing.T, env ...string) string {
	t.Helper()
	out, err := Command(t, env...).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Fatalf("with %v: %v\n%s", env, err, out)
	}
	return string(out)
}

// Isolate runs the calling test in a process of its own. It returns true in
// that process, where the test should go on.
func Isolate(t *testing.T, env ...string) bool {
	t.Helper()
	if !InChild() {
		t.Log(Child(t, env...))
	}
	return InChild()
}

// Check ends the test if there is an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must returns v, or panics with err.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Refused checks that there is an error, and that it holds each of the texts.
func Refused(t testing.TB, err error, texts ...string) {
	t.Helper()
	if err == nil {
		t.Errorf("no error; want one with %q", texts)
		return
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("the error lacks %q: %v", text, err)
		}
	}
}

// Equal checks two slices, and reports the first difference.
func Equal[T comparable](t testing.TB, got, want []T) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d elements, want %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("element %d of %d is %v, want %v", i, len(got), got[i], want[i])
		}
	}
}

// Make returns the slice of f(0) to f(n-1).
func Make[T any](n int, f func(i int) T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = f(i)
	}
	return s
}

// Device opens the default device until the test ends. Without one the test fails.
func Device(t testing.TB, opts ...device.Option) *device.Device {
	t.Helper()
	dev, err := device.Open("", opts...)
	if err != nil {
		t.Fatalf("this test needs OpenCL (make test installs it): %v", err)
	}
	t.Cleanup(func() { Check(t, dev.Close()) })
	return dev
}

// Copied makes a device move host arrays by the driver's own copies.
func Copied(t *driver.Traits) {
	t.UsesHostMemory, t.PinnedIsFaster, t.PacksSmallInputs = false, false, false
	t.MapsHostMemory, t.Streams = false, false
}

// Staged makes a device move host arrays as a discrete GPU does: the large ones
// through pinned chunks, and the small ones packed together.
func Staged(t *driver.Traits) {
	t.UsesHostMemory, t.PinnedIsFaster, t.PacksSmallInputs = false, true, true
	t.MapsHostMemory, t.Streams = false, false
}

// Streamed is Staged, with large calls in chunks.
func Streamed(t *driver.Traits) {
	Staged(t)
	t.Streams = true
}

// Mapped is Streamed, with kernels that work on mapped memory where that suits them.
func Mapped(t *driver.Traits) {
	Streamed(t)
	t.MapsHostMemory = !t.Simulator // it reports every access to mapped memory
}

// TinyChunks has even the smallest call streamed, on a device that Streams.
// Its staging memory is small, since Oclgrind's search for races costs by the bytes of all buffers.
var TinyChunks = driver.Sizes{
	Staging: 32 << 10, StagePlainFrom: 4 << 20, MapUpTo: 4 << 20, MapStreamedUpTo: 16 << 20,
	Workers: 3, MostChunks: 7, LeastChunk: 1, UsualChunk: 1, LeastItems: 1,
}

// Routes opens the default device once for each way of moving small host arrays, until the test ends.
func Routes(t testing.TB) map[string]*device.Device {
	inChunks := func(change func(*driver.Traits)) *device.Device {
		return With(t, rt.Options{PoolLimit: -1, Traits: Traits(t, change), Sizes: &TinyChunks})
	}
	whole := func(change func(*driver.Traits)) *device.Device {
		return With(t, rt.Options{PoolLimit: -1, Traits: Traits(t, change)})
	}
	return map[string]*device.Device{
		"best": With(t, rt.Options{PoolLimit: -1}), "copied": whole(Copied), "packed": whole(Staged), "mapped": whole(Mapped),
		"streamed": inChunks(Streamed), "streamed and mapped": inChunks(Mapped),
	}
}

// Traits returns the default device's traits, with some changes.
func Traits(t testing.TB, changes ...func(*driver.Traits)) *driver.Traits {
	traits := (*rt.Handle)(Device(t)).Device().Traits
	for _, change := range changes {
		change(&traits)
	}
	return &traits
}

// Forced opens the default device anew until the test ends, with changed traits.
func Forced(t testing.TB, change func(*driver.Traits)) *device.Device {
	t.Helper()
	return With(t, rt.Options{PoolLimit: -1, Traits: Traits(t, change)})
}

// With opens the default device until the test ends, with the runtime's own options.
func With(t testing.TB, opts rt.Options) *device.Device {
	t.Helper()
	found := Must(rt.Describe(cl.Device(Device(t).Handles().Device)))
	dev := (*device.Device)(rt.NewHandle(Must(rt.Process.Open(found, opts))))
	t.Cleanup(func() { Check(t, dev.Close()) })
	return dev
}

// EachPath runs f as a subtest for each way of moving host arrays.
func EachPath(t *testing.T, f func(*testing.T, *device.Device)) {
	t.Run("best", func(t *testing.T) { f(t, Device(t)) })
	t.Run("copied", func(t *testing.T) { f(t, Forced(t, Copied)) })
	t.Run("staged", func(t *testing.T) { f(t, Forced(t, Staged)) })
	t.Run("mapped", func(t *testing.T) { f(t, Forced(t, Mapped)) })
	t.Run("checked", func(t *testing.T) { f(t, Device(t, device.Checked())) })
}

// Scale returns n, or small under -short and on Oclgrind, which simulates a few million instructions a second.
func Scale(t testing.TB, n, small int) int {
	if testing.Short() || Traits(t).Simulator {
		return small
	}
	return n
}

// NotInShort skips a slow test under -short, except on Oclgrind: what takes long
// elsewhere is compiling, which is quick there, and that run is always a short one.
func NotInShort(t testing.TB, why string) {
	if testing.Short() && !InChild() && !Traits(t).Simulator {
		t.Skip("not under -short: " + why)
	}
}

// WithoutChecks keeps OCL_CHECK from a test that is about what checked mode changes: the routes, when a call
// waits, or an overrun on purpose. It must come before a device is opened.
func WithoutChecks(t testing.TB) { t.Setenv("OCL_CHECK", "") }

// NotOnOclgrind skips a test that the simulator can't run.
func NotOnOclgrind(t testing.TB, why string) {
	if Traits(t).Simulator {
		t.Skip("not on Oclgrind: " + why)
	}
}

// PoCL returns the environment that selects PoCL's CPU, for a test of that
// driver's own habits. Without PoCL the test fails.
func PoCL(t testing.TB, env ...string) []string {
	NotOnOclgrind(t, "the test is about PoCL")
	if found, _ := device.List("pocl"); len(found) == 0 { // the run is on another driver alone, so take the system's
		env = append(env, "OCL_ICD_VENDORS=")
	}
	return append(env, "OCL_DEVICE=pocl", strictVariable+"=")
}

// AllDevices opens two of PoCL's devices, two sub-devices, and every other device of the machine.
// It runs the test in a process of its own, and returns nil outside that.
func AllDevices(t *testing.T) (all []*device.Device) {
	if !Isolate(t, PoCL(t, "POCL_DEVICES=pthread pthread")...) {
		return nil
	}
	for _, info := range Must(device.List("")) {
		all = append(all, Must(device.Open(fmt.Sprint(info.Index))))
	}
	cpu := Device(t)
	_, err := cpu.Partition(cpu.Info().ComputeUnits + 1)
	Refused(t, err, "compute units")
	subs := Must(cpu.Partition(1))
	if len(all) < 2 || len(subs) != cpu.Info().ComputeUnits || subs[0].Info().ComputeUnits != 1 {
		t.Fatalf("%d devices, %d sub-devices", len(all), len(subs))
	}
	return append(all, subs[:min(2, len(subs))]...)
}

// Eventually collects garbage until done reports true, and fails after a while.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatal("still waiting for " + what)
		}
	}
}
