// Package diskcache stores entries that can be made again. Any problem is a
// miss, and processes share the folder without a lock: an entry appears whole,
// by a rename, and is checked on every read.
package diskcache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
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
	entry := append(checksum(key, data), data...)
	if err := atomicfile.WritePrivate(path, entry); err != nil {
		return err
	}
	return c.account(len(entry))
}
