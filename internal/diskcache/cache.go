// Package diskcache stores entries that can be made again. Any problem is a
// miss, and processes share the folder without a lock: an entry appears whole,
// by a rename, and is checked on every read.
package diskcache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/oclrun/oclrun/internal/atomicfile"
	"github.com/oclrun/oclrun/internal/config"
)

// Limit is the size that the cache trims itself to.
const Limit = 512 << 20

const (
	// header starts every entry. The format's version is in it and in the folder's name.
	header = "oclrun cache 1\n"
	folder = "v1"
	// abandoned is the age at which a temporary file is a dead process's.
	abandoned = time.Hour
)

// Cache is a folder of entries. The zero value is a cache that is off.
type Cache struct {
	Dir   string
	Limit int64
}

// Root returns oclrun's folder: OCL_CACHE, or one in the user's cache folder. It is "" for none.
func Root() string {
	switch dir := config.Cache(); dir {
	case "off":
		return ""
	case "":
		base, err := os.UserCacheDir()
		if err != nil {
			return ""
		}
		return filepath.Join(base, "oclrun")
	default:
		return dir
	}
}

// Default returns the cache that the environment asks for.
func Default() Cache {
	if root := Root(); root != "" {
		return Cache{filepath.Join(root, folder), Limit}
	}
	return Cache{}
}

func (c Cache) path(key [32]byte) string { return filepath.Join(c.Dir, hex.EncodeToString(key[:])) }

// checksum covers the key too, so an entry under another's name is a miss.
func checksum(key [32]byte, data []byte) []byte {
	h := sha256.New()
	h.Write(key[:])
	h.Write(data)
	return h.Sum([]byte(header))
}

// usable refuses a folder that others could write to: entries are executable code.
func (c Cache) usable() bool {
	info, err := os.Stat(c.Dir)
	return err == nil && info.IsDir() && private(info)
}

// Get returns the entry for key, or nil.
func (c Cache) Get(key [32]byte) []byte {
	if !c.usable() {
		return nil
	}
	path := c.path(key)
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > c.Limit {
		return nil
	}
	entry, err := os.ReadFile(path)
	const start = len(header) + sha256.Size
	if err != nil || len(entry) < start || !bytes.Equal(entry[:start], checksum(key, entry[start:])) {
		slog.Debug("ocl: cache entry is damaged", "path", path)
		return nil
	}
	if now := time.Now(); now.Sub(info.ModTime()) > time.Hour {
		_ = os.Chtimes(path, now, now) // only the order of trimming depends on it
	}
	return entry[start:]
}

// Put stores an entry, if it can.
func (c Cache) Put(key [32]byte, data []byte) {
	if c.Dir == "" {
		return
	}
	if err := c.put(key, data); err != nil {
		slog.Debug("ocl: cannot write to the cache", "dir", c.Dir, "err", err)
	}
	if c.usable() {
		c.trim(c.Limit)
	}
}

func (c Cache) put(key [32]byte, data []byte) error {
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	if !c.usable() {
		return errors.New("the folder is not private to this user")
	}
	path := c.path(key)
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		_ = os.RemoveAll(path) // or else the rename reports it
	}
	return atomicfile.WritePrivate(path, append(checksum(key, data), data...))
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
	if n, _ := c.Usage(); n > 0 {
		return errors.New("cannot remove the entries in " + c.Dir)
	}
	return nil
}

// trim removes the entries that were used longest ago. Another process may have
// removed a file first, so errors mean nothing.
func (c Cache) trim(limit int64) {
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
}
