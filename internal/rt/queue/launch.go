package queue

import "github.com/oclrun/oclrun/internal/cl"

// Launch queues k over each range, after all earlier work on o's memory. It
// calls Begin if that wasn't done. last says that Wait comes next.
func (o *Op) Launch(k *Kernel, args []Arg, ranges []cl.Range, last bool) error {
	return o.launch(k, args, ranges, last, true)
}

func (o *Op) launch(k *Kernel, args []Arg, ranges []cl.Range, last, stays bool) error {
	if o.held {
		o.uses.lock()
	} else if err := o.uses.lockUnheld(); err != nil {
		return err
	}
	defer o.uses.unlock()
	awaited := o.uses.awaited(o.set)
	if o.lane == nil {
		if err := o.pickLane(awaited, stays); err != nil {
			return err
		}
	}
	if awaited.without(o.lane) != 0 {
		if err := o.uses.follow(o.lane); err != nil {
			return err
		}
	}
	number, err := o.launchRanges(k, args, ranges, last)
	if number != 0 { // also if only the first range was queued
		o.Launched, o.kernel = true, k
		o.uses.note(o.lane, number)
		if !o.IsPart {
			o.CountLaunch()
		}
		if o.Prints {
			o.lane.notePrinting(number)
		}
		if !o.held { // otherwise Hold has found the bases, and Unhold will publish
			o.findBases()
			if err != nil {
				o.Fail(err)
			}
			o.publish()
		}
	}
	return err
}

// CountLaunch adds one to Set.Launches. Launch calls it, unless o IsPart.
func (o *Op) CountLaunch() { o.lane.launches.Add(1) }

// launchRanges returns the number of the last range that it queued, or 0.
func (o *Op) launchRanges(k *Kernel, args []Arg, ranges []cl.Range, last bool) (number uint64, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if err := k.setArgs(args); err != nil {
		return 0, err
	}
	for i := range ranges {
		r, last := &ranges[i], last && i == len(ranges)-1
		var n uint64
		if o.set.dev.Traits.OverlapAborts {
			n, err = k.gate(o.set.gates, &r.Local).launch(o, k, r, last)
		} else {
			n, err = o.launchRange(k, r, last)
		}
		if err != nil {
			return number, err
		}
		number = n
		k.noteShape(r)
	}
	return number, nil
}

func (o *Op) launchRange(k *Kernel, r *cl.Range, last bool) (number uint64, err error) {
	earlier := o.lane.queued.Load()
	if err := k.launcher.Launch(o.Queue(), k.handle, r, o.Event(Running, last)); err != nil {
		return 0, err
	}
	o.upTo = earlier
	return o.number(), nil
}

// Enqueue is a whole operation that is only a launch, and that nobody waits for.
func (o *Op) Enqueue(k *Kernel, args []Arg, ranges []cl.Range) error {
	err := o.launch(k, args, ranges, false, false)
	if o.outcome != nil {
		o.leaveOutcome()
	}
	if err == nil {
		err = o.Flush()
	}
	if err == nil && o.set.needsCheckpoints {
		err = o.lane.limitBacklog()
	}
	o.End()
	return err
}
