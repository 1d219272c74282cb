package program

import (
	"errors"
	"hash/crc64"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/oclrun/oclrun/internal/config"
	"github.com/oclrun/oclrun/internal/rt"
)

// maxTurn bounds the wait for another process, which may have been stopped.
const maxTurn = 30 * time.Second

// takeTurn waits until no other goroutine or process has the driver at work on the files of a text, and keeps them
// off until end is called. Each text has a byte of one empty file, which is locked. If it can't be, the work goes ahead.
func takeTurn(d *rt.Device, text string) (end func()) {
	if !d.Traits.BuildsShareFiles {
		return func() {}
	}
	file, err := os.OpenFile(filepath.Join(config.PoCLCache(), "oclrun.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return func() {}
	}
	place := crc64.Checksum([]byte(text), crc64.MakeTable(crc64.ISO)) >> 2
	lock := unix.Flock_t{Type: unix.F_WRLCK, Start: int64(place), Len: 1}
	for start := time.Now(); time.Since(start) < maxTurn; time.Sleep(2 * time.Millisecond) {
		if !errors.Is(unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &lock), unix.EAGAIN) {
			break
		}
	}
	return func() { file.Close() }
}
