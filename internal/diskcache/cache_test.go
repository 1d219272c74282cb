package diskcache

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryChangeIsAMiss(t *testing.T) {
	c, key := Cache{filepath.Join(t.TempDir(), "new"), Limit}, [32]byte{1}
	c.Put(key, []byte("binary"))
	if got := string(c.Get(key)); got != "binary" {
		t.Fatalf("got %q", got)
	}
	good, err := os.ReadFile(c.path(key))
	check(t, err)
	for i := range good {
		flipped := bytes.Clone(good)
		flipped[i] ^= 1
		for _, entry := range [][]byte{good[:i], flipped} {
			check(t, os.WriteFile(c.path(key), entry, 0o600))
			if got := c.Get(key); got != nil {
				t.Fatalf("with damage at %d, got %q", i, got)
			}
		}
	}
	check(t, os.WriteFile(c.path([32]byte{2}), good, 0o600))
	if c.Get([32]byte{2}) != nil {
		t.Error("an entry was served under another key")
	}
}

func TestTrimsTheLeastRecentlyUsed(t *testing.T) {
	c := Cache{filepath.Join(t.TempDir(), "new"), 3500}
	age := func(path string, hours int) {
		then := time.Now().Add(-time.Duration(hours) * time.Hour)
		check(t, os.Chtimes(path, then, then))
	}
	for i := range 3 {
		c.Put([32]byte{byte(i)}, make([]byte, 1000))
		age(c.path([32]byte{byte(i)}), 10-i)
	}
	for name, hours := range map[string]int{"tmp-1": 2, "tmp-2": 0, "notes.txt": 100} {
		check(t, os.WriteFile(filepath.Join(c.Dir, name), nil, 0o600))
		age(filepath.Join(c.Dir, name), hours)
	}
	c.Get([32]byte{0})
	c.Put([32]byte{3}, make([]byte, 1000))
	for i, kept := range []bool{true, false, true, true} {
		if (c.Get([32]byte{byte(i)}) != nil) != kept {
			t.Errorf("entry %d: want kept = %v", i, kept)
		}
	}
	check(t, c.Clear())
	if left, _ := os.ReadDir(c.Dir); len(left) != 2 || left[0].Name() != "notes.txt" || left[1].Name() != "tmp-2" {
		t.Errorf("%v are left", left)
	}
}

// A listing is what removes a dead process's temporary file, so such a file shows each one.
func TestWritesSeldomListTheFolder(t *testing.T) {
	c := Cache{filepath.Join(t.TempDir(), "new"), 2 << 20}
	c.Put([32]byte{}, nil)
	marker, old := filepath.Join(c.Dir, "tmp-1"), time.Now().Add(-2*abandoned)
	listings := 0
	for i := range 600 { // about three times the limit
		check(t, os.WriteFile(marker, nil, 0o600))
		check(t, os.Chtimes(marker, old, old))
		c.Put([32]byte{byte(i), byte(i >> 8), 1}, make([]byte, 10_000))
		if _, err := os.Stat(marker); err != nil {
			listings++
		}
		if _, size := c.Usage(); size > c.Limit || i < 200 && listings > 0 {
			t.Fatalf("after %d writes: %d bytes, %d listings", i+1, size, listings)
		}
	}
	if _, size := c.Usage(); listings > 40 || size < c.Limit*7/8 {
		t.Errorf("%d listings leave %d bytes", listings, size)
	}
}

func TestAFolderWithNoTallyIsMeasured(t *testing.T) {
	c := Cache{filepath.Join(t.TempDir(), "new"), Limit}
	for i := range 20 {
		c.Put([32]byte{byte(i)}, make([]byte, 10_000))
	}
	check(t, os.Remove(c.tallyPath()))
	c.Limit = 100_000
	c.Put([32]byte{20}, make([]byte, 10_000))
	if n, _ := c.Usage(); n != 9 {
		t.Errorf("%d entries are left, want 9", n)
	}
}

// The sample was written by format 1, and must never be made anew.
func TestSampleOfFormat1(t *testing.T) {
	c := Cache{filepath.Join(t.TempDir(), "v1"), Limit}
	check(t, os.CopyFS(c.Dir, os.DirFS("testdata/v1")))
	check(t, os.Chmod(c.Dir, 0o700))
	if got := string(c.Get([32]byte{1})); got != "shape\nbinary" {
		t.Errorf("got %q", got)
	}
}
