//go:build unix

package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

var writers = map[string]func(string, []byte) error{"Write": Write, "WritePrivate": WritePrivate}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// enterFolder moves to an empty folder, under a known umask.
func enterFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	old := syscall.Umask(0o027)
	t.Cleanup(func() { syscall.Umask(old) })
}

func wantFile(t *testing.T, path, text string, mode fs.FileMode) {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	info, err := os.Lstat(path)
	check(t, err)
	if string(data) != text || info.Mode() != mode {
		t.Errorf("%s holds %q with mode %v, want %q with %v", path, data, info.Mode(), text, mode)
	}
}

func wantOnly(t *testing.T, want ...string) {
	t.Helper()
	got, err := filepath.Glob("*")
	check(t, err)
	if !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestPermissions(t *testing.T) {
	enterFolder(t)
	check(t, Write("f", []byte("new")))
	wantFile(t, "f", "new", 0o640)
	check(t, os.Chmod("f", 0o755))
	check(t, Write("f", []byte("kept")))
	wantFile(t, "f", "kept", 0o755)
	check(t, WritePrivate("f", []byte("private")))
	wantFile(t, "f", "private", 0o600)
	wantOnly(t, "f")
}

func TestLinks(t *testing.T) {
	enterFolder(t)
	check(t, os.WriteFile("target", nil, 0o640))
	check(t, os.Symlink("target", "link"))
	check(t, Write("link", []byte("followed")))
	check(t, WritePrivate("link", []byte("replaced")))
	wantFile(t, "target", "followed", 0o640)
	wantFile(t, "link", "replaced", 0o600)
}

// A pipe stands for /dev/null, which a broken Write would destroy.
func TestWriteKeepsASpecialFile(t *testing.T) {
	enterFolder(t)
	check(t, syscall.Mkfifo("pipe", 0o600))
	reader, err := os.OpenFile("pipe", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	check(t, err)
	defer reader.Close()
	check(t, Write("pipe", []byte("through")))
	if got, err := io.ReadAll(reader); string(got) != "through" {
		t.Errorf("the pipe gave %q, %v", got, err)
	}
}

func TestAReaderKeepsTheOldContent(t *testing.T) {
	for name, write := range writers {
		t.Run(name, func(t *testing.T) {
			enterFolder(t)
			check(t, write("f", []byte("old")))
			reader, err := os.Open("f")
			check(t, err)
			defer reader.Close()
			check(t, write("f", []byte("new")))
			if got, err := io.ReadAll(reader); string(got) != "old" {
				t.Errorf("the reader got %q, %v", got, err)
			}
		})
	}
}

func TestAFailedWriteChangesNothing(t *testing.T) {
	for name, write := range writers {
		t.Run(name, func(t *testing.T) {
			enterFolder(t)
			check(t, os.WriteFile("f", []byte("old"), 0o600))
			var limit syscall.Rlimit
			check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
			check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
			err := write("f", make([]byte, 2<<20))
			check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
			if !errors.Is(err, syscall.EFBIG) {
				t.Errorf("got %v", err)
			}
			wantFile(t, "f", "old", 0o600)
			wantOnly(t, "f")
		})
	}
}

func TestAFailedRenameLeavesNothing(t *testing.T) {
	enterFolder(t)
	check(t, os.Mkdir("folder", 0o700))
	err := WritePrivate("folder", nil)
	e, ok := errors.AsType[*os.LinkError](err)
	if !ok {
		t.Fatalf("got %v", err)
	}
	if matched, _ := filepath.Match(PrivatePrefix+"[0-9]*", filepath.Base(e.Old)); !matched {
		t.Errorf("the temporary file was %s", e.Old)
	}
	wantOnly(t, "folder")
}

func TestWriteNamesTheUsersFile(t *testing.T) {
	enterFolder(t)
	const want = "write nowhere/f: no such file or directory"
	if err := Write("nowhere/f", nil); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
