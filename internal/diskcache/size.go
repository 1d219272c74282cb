package diskcache

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/oclrun/oclrun/internal/atomicfile"
)

const (
	// tallyUnit is what a byte of the tally stands for. The tally is a file whose length
	// estimates the cache's size from above, so that a write needn't list the folder.
	// Processes add to it by appending, which needs no lock.
	tallyUnit = 1024
	// abandoned is the age at which a temporary file is a dead process's.
	abandoned = time.Hour
)

func (c Cache) tallyPath() string { return filepath.Join(c.Dir, "tally") }

// account adds a new entry's size to the tally. Only if that is new or past the limit is
// the cache measured and trimmed, with room to spare so that this happens seldom.
func (c Cache) account(size int) error {
	tally, err := os.OpenFile(c.tallyPath(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		c.trim(c.Limit)
		return err
	}
	defer tally.Close()
	units := size/tallyUnit + 1
	if _, err := tally.Write(make([]byte, units)); err != nil {
		return err
	}
	total, err := tally.Seek(0, io.SeekCurrent)
	if isNew := total == int64(units); err == nil && !isNew && total*tallyUnit <= c.Limit {
		return nil
	}
	left := c.trim(c.Limit - c.Limit/16)
	return os.Truncate(c.tallyPath(), left/tallyUnit+1)
}

var (
	entryName = regexp.MustCompile(`^[0-9a-f]{64}$`)
	tempName  = regexp.MustCompile(`^` + atomicfile.PrivatePrefix + `[0-9]+$`)
)

// list returns the files whose names match. Whatever else is in the folder isn't ours.
func (c Cache) list(name *regexp.Regexp) (files []fs.FileInfo, size int64) {
	entries, _ := os.ReadDir(c.Dir) // a missing folder is an empty cache
	for _, e := range entries {
		if info, err := e.Info(); err == nil && name.MatchString(e.Name()) {
			files = append(files, info)
			size += info.Size()
		}
	}
	return files, size
}

// Usage returns the number of entries and their size.
func (c Cache) Usage() (entries int, size int64) {
	files, size := c.list(entryName)
	return len(files), size
}

// Clear removes every entry.
func (c Cache) Clear() error {
	c.trim(-1)
	_ = os.Remove(c.tallyPath()) // one that stays only makes the next trim come early
	if n, _ := c.Usage(); n > 0 {
		return errors.New("cannot remove the entries in " + c.Dir)
	}
	return nil
}

// trim removes the entries that were used longest ago, and returns the size of the
// rest. Another process may have removed a file first, so errors mean nothing.
func (c Cache) trim(limit int64) int64 {
	temps, _ := c.list(tempName)
	for _, f := range temps {
		if time.Since(f.ModTime()) > abandoned {
			_ = os.Remove(filepath.Join(c.Dir, f.Name()))
		}
	}
	files, size := c.list(entryName)
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, f := range files {
		if size <= limit {
			break
		}
		_ = os.RemoveAll(filepath.Join(c.Dir, f.Name()))
		size -= f.Size()
	}
	return size
}
