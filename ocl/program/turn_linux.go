package program

import (
	"errors"
	"hash/crc64"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/oclrun/oclrun/internal/config"
	"github.com/oclrun/oclrun/internal/rt"
)

// maxTurn bounds the wait for another process, which may have been stopped.
const maxTurn = 30 * time.Second

// overdue holds the places whose turn didn't come in that time. One build takes several turns, and waits only once.
var overdue sync.Map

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
	for start := time.Now(); errors.Is(unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &lock), unix.EAGAIN); time.Sleep(2 * time.Millisecond) {
		if _, waited := overdue.Load(place); waited || time.Since(start) > maxTurn {
			slog.Debug("ocl: another build of this text hasn't ended; going on beside it", "lock", file.Name())
			overdue.Store(place, true)
			break
		}
	}
	return func() { file.Close() }
}
