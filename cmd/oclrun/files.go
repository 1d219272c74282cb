package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/oclrun/oclrun/ocl/sigparse"
)

// readRegular reads a file, unless it is a device or a pipe, which might never end.
func readRegular(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return os.ReadFile(path)
}

// checkNotSource refuses an output that is the source, or a file that it may include.
func checkNotSource(output, source string, cfg sigparse.Config) error {
	files, err := sigparse.Files(source, cfg)
	if err != nil {
		return err
	}
	return checkNotInput(output, slices.Sorted(maps.Keys(files)))
}

// checkNotInput refuses an output that is one of the inputs, under whichever name.
func checkNotInput(output string, inputs []string) error {
	target, err := os.Stat(output)
	if err != nil {
		return nil // writing reports whatever matters
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, target) {
			return fmt.Errorf("the output %s would replace the input %s; choose another file with -o", output, input)
		}
	}
	return nil
}

// writeFile writes path whole, or leaves it as it was.
func writeFile(path string, data []byte) error {
	target := path
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		target = linked
	}
	old, err := os.Stat(target)
	if err == nil && !old.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666) // a rename would replace /dev/null itself
	}
	temporary := filepath.Join(filepath.Dir(target), ".oclrun-"+rand.Text())
	f, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		defer os.Remove(temporary)
		if old != nil {
			_ = f.Chmod(old.Mode().Perm()) // some file systems have no permissions
		}
		_, err = f.Write(data)
		if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
			err = os.Rename(temporary, target)
		}
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err // the temporary name means nothing to the user
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}
