// Package trace writes the Chrome trace that OCL_TRACE asks for.
package trace

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oclrun/oclrun/internal/config"
)

type event struct {
	Name     string            `json:"name"`
	Category string            `json:"cat,omitempty"`
	Phase    string            `json:"ph"`
	Start    float64           `json:"ts"`
	Length   float64           `json:"dur"`
	Process  int               `json:"pid"`
	Track    int               `json:"tid"`
	Args     map[string]string `json:"args,omitempty"`
}

type writer struct {
	mu      sync.Mutex
	file    *os.File
	end     int64             // guarded by mu: where the next event goes
	tracks  map[string]*track // guarded by mu
	devices map[string]int    // guarded by mu: how many have each name
}

var epoch = time.Now()

// off is set once it is known that no trace is wanted. Every launch asks, and this is quicker than output.
var off atomic.Bool

var output = sync.OnceValue(func() *writer {
	path := config.Trace()
	if path == "" {
		off.Store(true)
		return nil
	}
	f, err := os.Create(path)
	if err != nil {
		slog.Warn("ocl: cannot write the trace that OCL_TRACE names", "err", err)
		return nil
	}
	w := &writer{file: f, tracks: map[string]*track{}, devices: map[string]int{}}
	w.write(event{Name: "process_name", Phase: "M", Args: map[string]string{"name": "oclrun"}})
	return w
})

// On reports whether a trace is being written.
func On() bool { return !off.Load() && output() != nil }

// Distinct returns a device's name, with a number if an earlier device has had that name.
func Distinct(device string) string {
	w := output()
	if w == nil {
		return device
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.devices[device]++
	if n := w.devices[device]; n > 1 {
		return fmt.Sprintf("%s #%d", device, n)
	}
	return device
}

// Span records something that took time, on the named track. If that is
// taken at the time, it goes on a further one: "builds (2)" for "builds".
func Span(track, category, name string, start time.Time, length time.Duration) {
	w := output()
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	from := start.Sub(epoch)
	t := w.track(track)
	for n := 2; !t.claim(interval{from, from + length}); n++ {
		t = w.track(fmt.Sprintf("%s (%d)", track, n))
	}
	w.write(event{
		Name: name, Category: category, Phase: "X", Track: t.id,
		Start: float64(from) / 1e3, Length: float64(length) / 1e3,
	})
}

// track returns the track of a name, which it adds to the trace if it is new.
func (w *writer) track(name string) *track {
	t := w.tracks[name]
	if t == nil {
		t = &track{id: len(w.tracks) + 1}
		w.tracks[name] = t
		w.write(event{Name: "thread_name", Phase: "M", Track: t.id, Args: map[string]string{"name": name}})
	}
	return t
}

// write leaves a complete file after every event, since Go has no exit hook:
// the next event overwrites the closing bracket. A full disk only cuts the trace short.
func (w *writer) write(e event) {
	const closing = "\n]\n"
	e.Process = 1
	b, err := json.Marshal(e)
	if err != nil {
		return
	}
	lead := ",\n"
	if w.end == 0 {
		lead = "[\n"
	}
	if n, err := w.file.WriteAt([]byte(lead+string(b)+closing), w.end); err == nil {
		w.end += int64(n - len(closing))
	}
}
