package oracle

import (
	"fmt"

	"github.com/oclrun/oclrun/internal/bounds"
)

// A touch is one access of one work-item. Its offset and width are in bytes.
type touch struct {
	item          [3]int
	array         *array
	offset, width int64
	write         bool
	line          int
}

func (t touch) String() string {
	return fmt.Sprintf("line %d in work-item %v: %d bytes of %s at %d (write: %t)", t.line, t.item, t.width, t.array.name, t.offset, t.write)
}

// A truncation is the conversion of an id to a type that can't hold it.
type truncation struct {
	item [3]int
	id   int64
	to   string
}

// A trace is all that a launch does. It doesn't depend on the arrays' sizes, so it serves for any.
type trace struct {
	touches     []touch
	truncations map[truncation]bool
	// lostID says that an id doesn't fit the variable that is declared with it.
	lostID bool
	// overflowed holds the work-items whose signed arithmetic left its type. They go on with the wrapped value
	// up to their next condition.
	overflowed map[[3]int]bool
	// wrapped holds those in which a product left a uint.
	wrapped map[[3]int]bool
	// stopped holds those that weren't followed to their end, since that is undefined or too far off.
	stopped map[[3]int]bool
}

// isComplete reports whether the trace is what every device does.
func (t *trace) isComplete() bool { return len(t.overflowed)+len(t.stopped) == 0 }

// The most rounds of loops that are followed.
const (
	roundsForItem   = 600
	roundsForLaunch = 6000
)

// A machine runs one work-item at a time.
type machine struct {
	*trace
	launch   bounds.Launch
	item     [3]int
	numbers  []int64   // by variable
	pointers []address // likewise
	null     *array    // the argument that is a null pointer, if any

	hasOverflowed            bool
	itemRounds, launchRounds int
}

type address struct {
	array  *array
	offset int64
}

// stop is the panic that ends a work-item.
type stop struct{}

// run traces a launch, whose local size must be given.
func (k *kernel) run(l bounds.Launch, c *call) *trace {
	m := &machine{launch: l, null: c.null, numbers: make([]int64, k.variables), pointers: make([]address, k.variables)}
	m.trace = &trace{truncations: map[truncation]bool{}, overflowed: map[[3]int]bool{}, wrapped: map[[3]int]bool{}, stopped: map[[3]int]bool{}}
	for z := range l.Global[2] {
		for y := range l.Global[1] {
			for x := range l.Global[0] {
				m.item = [3]int{l.Offset[0] + x, l.Offset[1] + y, l.Offset[2] + z}
				for i, s := range k.scalars {
					m.numbers[s.slot] = c.scalars[i]
				}
				m.runItem(k.body)
			}
		}
	}
	return m.trace
}

func (m *machine) runItem(body statement) {
	defer func() {
		if r := recover(); r == (stop{}) {
			m.stopped[m.item] = true
		} else if r != nil {
			panic(r)
		}
	}()
	m.hasOverflowed, m.itemRounds = false, 0
	body(m)
}

func (m *machine) overflow() { m.hasOverflowed, m.overflowed[m.item] = true, true }

// holds evaluates a condition.
func (m *machine) holds(cond expr) bool {
	v := cond.eval(m)
	if m.hasOverflowed {
		panic(stop{})
	}
	return v != 0
}

func (m *machine) countRound() {
	m.itemRounds++
	m.launchRounds++
	if m.itemRounds > roundsForItem || m.launchRounds > roundsForLaunch {
		panic(stop{})
	}
}

func (m *machine) touch(at address, width int64, write bool, line int) {
	m.touches = append(m.touches, touch{m.item, at.array, at.offset, width, write, line})
}

// ask returns what a work-item function does.
func (m *machine) ask(function string, d int) int {
	l := &m.launch
	switch function {
	case "get_global_id":
		return m.item[d]
	case "get_local_id":
		return (m.item[d] - l.Offset[d]) % l.Local[d]
	case "get_group_id":
		return (m.item[d] - l.Offset[d]) / l.Local[d]
	case "get_global_size":
		return l.Global[d]
	case "get_local_size":
		return l.Local[d]
	case "get_num_groups":
		return (l.Global[d] + l.Local[d] - 1) / l.Local[d]
	}
	return l.Offset[d]
}

// datum is what the array of data holds at an index: a small number, and now and then a negative one.
func datum(index int64) int64 { return int64(uint64(index+1)*0x9E3779B97F4A7C15>>40%23) - 1 }
