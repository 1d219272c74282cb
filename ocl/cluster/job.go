package cluster

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/oclrun/oclrun/ocl"
)

// A job is one Run: it deals rows out to workers, and keeps the account of
// what is done. Devices work on private copies, so a job can end while some of
// them, slow or silent, are still at work.
type job struct {
	timeout time.Duration
	workers []*worker
	ended   chan struct{}

	// data is read-locked to touch the caller's memory, and locked to give it back.
	data sync.RWMutex

	// adopting lets one device at a time offer its division.
	adopting sync.Mutex

	mu      sync.Mutex
	changed chan struct{} // closed, and made anew, on every change
	planned bool          // written under adopting too
	rows    int
	waiting []Range
	running []*part
	// givenBack are the parts that a failed device had, whose rows it may still be reading.
	givenBack []*part
	done      []Range
	left      int // rows that aren't done
	over      bool
	err       error
}

// A part is rows that one or two devices work on. The first to finish stores them.
type part struct {
	Range
	since   time.Time
	runners []*worker
	// data keeps a second runner from reading rows that the first is storing.
	data    sync.Mutex
	settled bool // stored, or given back; guarded by the job's lock
}

func (r Range) len() int { return r.End - r.Start }

func runJob(members []*member, r *request, timeout time.Duration) (shares []int, err error) {
	j := &job{timeout: timeout, ended: make(chan struct{}), changed: make(chan struct{})}
	for _, m := range members {
		j.workers = append(j.workers, &worker{member: m, job: j})
	}
	for _, w := range j.workers {
		go w.run(r)
	}
	<-j.ended
	j.data.Lock()
	defer j.data.Unlock()
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, w := range j.workers {
		shares = append(shares, w.rowsDone)
	}
	switch {
	case j.err != nil && j.planned:
		return shares, &IncompleteError{Done: merged(j.done), Rows: j.rows, cause: j.err}
	case errors.Is(j.err, errNoneLeft):
		return shares, &IncompleteError{Rows: r.rowsAsGiven(), cause: j.err}
	}
	return shares, j.err
}

func merged(ranges []Range) (all []Range) {
	for _, r := range slices.SortedFunc(slices.Values(ranges), func(a, b Range) int { return a.Start - b.Start }) {
		if n := len(all); n > 0 && all[n-1].End == r.Start {
			all[n-1].End = r.End
		} else {
			all = append(all, r)
		}
	}
	return all
}

// update changes the job under its lock, and wakes the idle workers.
func (j *job) update(change func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change()
	close(j.changed)
	j.changed = make(chan struct{})
}

func (j *job) end(err error) {
	if !j.over {
		j.over, j.err = true, err
		close(j.ended)
	}
}

// touch calls f, which uses the caller's memory, unless the job is over.
func (j *job) touch(f func()) {
	j.data.RLock()
	defer j.data.RUnlock()
	select {
	case <-j.ended:
	default:
		f()
	}
}

// adopt takes the rows from the first division. If the first is a refusal, that is the job's end.
func (j *job) adopt(d *division, refusal error) error {
	j.adopting.Lock()
	defer j.adopting.Unlock()
	if refusal == nil && !j.planned { // later, other devices are storing into those arrays
		refusal = d.tryConversions()
	}
	err := refusal
	j.update(func() {
		switch {
		case refusal != nil && !j.planned:
			j.end(refusal)
		case refusal != nil:
		case !j.planned:
			j.planned = true
			j.rows, j.left = d.rows, d.rows
			j.waiting = []Range{{0, d.rows}}
			if d.rows == 0 {
				j.end(nil)
			}
		case d.rows != j.rows:
			err = errors.New("its compiler sees other types than the first device's")
		}
	})
	return err
}

var errNoneLeft = errors.New("no device is left")

// fail goes on without w, and gives its parts back.
func (j *job) fail(w *worker, err error) {
	j.update(func() {
		if w.err != nil || j.over {
			return
		}
		w.err = fmt.Errorf("%s: %w", w.info.Name, err)
		w.failed.Store(true)
		slog.Debug("ocl: cluster: a device is left out", "err", w.err)
		j.giveBack(w)
		var errs []error
		for _, other := range j.workers {
			if other.err == nil {
				return
			}
			errs = append(errs, other.err)
		}
		if _, inSource := errors.AsType[*ocl.BuildError](err); inSource && !j.planned {
			j.end(err)
		}
		j.end(fmt.Errorf("%w: %w", errNoneLeft, errors.Join(errs...)))
	})
}

// giveBack takes w off its parts. Those that no other device runs wait again.
func (j *job) giveBack(w *worker) {
	j.running = slices.DeleteFunc(j.running, func(p *part) bool {
		p.runners = slices.DeleteFunc(p.runners, func(r *worker) bool { return r == w })
		if len(p.runners) == 0 {
			p.settled = true
			j.waiting = merged(append(j.waiting, p.Range))
			j.givenBack = append(j.givenBack, p)
		}
		return p.settled
	})
}

// take returns w's next part, or nil when there will be none.
func (j *job) take(w *worker) *part {
	for {
		j.mu.Lock()
		stop, changed := j.over || w.err != nil, j.changed
		var p *part
		if !stop {
			p = j.cut(w)
			if p == nil {
				p = j.straggler(w)
			}
		}
		j.mu.Unlock()
		if stop || p != nil {
			return p
		}
		select {
		case <-changed:
		case <-time.After(2 * time.Millisecond): // a part may have become a straggler
		}
	}
}

// cut makes a part of waiting rows.
func (j *job) cut(w *worker) *part {
	if len(j.waiting) == 0 {
		return nil
	}
	size := j.partSize(w)
	from := &j.waiting[0]
	p := &part{Range: Range{from.Start, min(from.Start+size, from.End)}, since: time.Now(), runners: []*worker{w}}
	from.Start = p.End
	if from.len() == 0 {
		j.waiting = j.waiting[1:]
	}
	j.running = append(j.running, p)
	return p
}

// straggler returns another device's part that w could have done several times over by now.
func (j *job) straggler(w *worker) *part {
	for _, p := range j.running {
		if w.mayOvertake(p) {
			p.runners = append(p.runners, w)
			p.since = time.Now()
			return p
		}
	}
	return nil
}

func (w *worker) mayOvertake(p *part) bool {
	switch {
	case w.rate == 0: // its speed isn't known yet
		return false
	case slices.Contains(p.runners, w), p.len() > w.most:
		return false
	}
	needs := max(float64(p.len())/w.rate, shortestPart.Seconds())
	return time.Since(p.since).Seconds() > 3*needs
}

// claim gives w the right to store p, unless p is settled, and learns w's speed.
func (j *job) claim(w *worker, p *part, took time.Duration) (won bool) {
	j.update(func() {
		w.rate = float64(p.len()) / max(took.Seconds(), 1e-9)
		w.largest = max(w.largest, p.len())
		won = !p.settled && w.err == nil
		if won {
			p.settled = true
			j.running = slices.DeleteFunc(j.running, func(q *part) bool { return q == p })
		}
	})
	return won
}

// awaitReaders waits until no failed device reads the rows that it gave back.
func (j *job) awaitReaders() {
	j.mu.Lock()
	parts := j.givenBack
	j.mu.Unlock()
	for _, p := range parts {
		p.data.Lock()
		p.data.Unlock() //nolint:staticcheck // taking the lock is the wait
	}
}

func (j *job) isSettled(p *part) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return p.settled
}

// stored ends a claim.
func (j *job) stored(w *worker, p *part, err error) {
	j.update(func() {
		if err != nil {
			j.end(err)
			return
		}
		j.done = append(j.done, p.Range)
		j.left -= p.len()
		w.rowsDone += p.len()
		if j.left == 0 {
			j.end(nil)
			j.err = nil // the last device may have failed while this was being stored
		}
	})
}
