// Package atomicfile writes a file whole or not at all, by renaming a temporary file from the same folder.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// PrivatePrefix and a number name WritePrivate's temporary file, which a killed process leaves behind.
const PrivatePrefix = "tmp-"

// WritePrivate writes a file that only this user may read, in place of any file or link at path.
// It is for data that can be made again, so it doesn't wait for the disk.
func WritePrivate(path string, data []byte) error {
	temp, err := os.CreateTemp(filepath.Dir(path), PrivatePrefix)
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	return finish(temp, path, err)
}

// Write writes a file that a user named, and waits for the disk. As with os.WriteFile, an existing
// file keeps its permissions, a link to it stays a link, and a device or a pipe is written to.
func Write(path string, data []byte) error {
	target := path
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		target = linked
	}
	old, err := os.Stat(target)
	if err == nil && !old.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666) // a rename would replace /dev/null itself
	}
	err = replace(target, old, data)
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err // the temporary name means nothing to the user
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// replace gives the new file the permissions of old, or those that the umask allows if old is nil.
func replace(target string, old fs.FileInfo, data []byte) error {
	name := filepath.Join(filepath.Dir(target), ".oclrun-"+rand.Text())
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old != nil {
		_ = temp.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	_, err = temp.Write(data)
	return finish(temp, target, errors.Join(err, temp.Sync()))
}

// finish closes temp and renames it to target. After any failure, writeErr included, it removes temp.
func finish(temp *os.File, target string, writeErr error) error {
	err := errors.Join(writeErr, temp.Close())
	if err == nil {
		err = os.Rename(temp.Name(), target)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // the first failure is the one to report
	}
	return err
}
