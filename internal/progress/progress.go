// Package progress draws a progress bar.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/term"
)

const (
	barCells       = 40
	redrawInterval = 100 * time.Millisecond
)

// A Bar redraws one line: a name, the share and count of steps done, and the time spent and left.
// It ignores errors, since a broken writer shouldn't stop a search.
type Bar struct {
	out         io.Writer
	name        string
	done, total int
	start       time.Time
	drawn       time.Time // zero before the first line
	width       int       // of the last line
}

// New returns a bar that draws nothing if out is nil.
func New(out io.Writer, name string, total int) *Bar {
	if out == nil {
		out = io.Discard
	}
	return &Bar{out: out, name: name, total: total, start: time.Now()}
}

// Step counts one step. The first and the last are always drawn.
func (b *Bar) Step() {
	b.done++
	if b.done < b.total && time.Since(b.drawn) < redrawInterval {
		return
	}
	line := b.line(barCells)
	// A line that wraps can't be redrawn.
	if columns, ok := terminalColumns(b.out); ok {
		excess := max(0, utf8.RuneCountInString(line)-columns)
		line = b.line(max(0, barCells-excess))
	}
	fmt.Fprintf(b.out, "\r%-*s", b.width, line)
	b.drawn, b.width = time.Now(), utf8.RuneCountInString(line)
}

func (b *Bar) line(cells int) string {
	filled := cells * b.done / b.total
	bar := strings.Repeat("█", filled) + strings.Repeat(" ", cells-filled)
	line := fmt.Sprintf("%s%4d%% |%s| (%d/%d)", b.name, 100*b.done/b.total, bar, b.done, b.total)
	if b.done == b.total {
		return line
	}
	spent := time.Since(b.start)
	left := spent / time.Duration(b.done) * time.Duration(b.total-b.done)
	return fmt.Sprintf("%s [%v:%v]", line, spent.Truncate(time.Second), left.Truncate(time.Second))
}

// Close ends the line.
func (b *Bar) Close() { fmt.Fprintln(b.out) }

func terminalColumns(w io.Writer) (columns int, ok bool) {
	file, ok := w.(*os.File)
	if !ok {
		return 0, false
	}
	columns, _, err := term.GetSize(int(file.Fd()))
	return columns, err == nil && columns > 0
}
