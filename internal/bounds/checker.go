package bounds

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
)

// A Checker answers questions about one kernel's launches. Once it has seen a launch it allocates nothing for
// a like one. It is not safe for concurrent use.
type Checker struct {
	solver
	search search
	bound  arguments

	// Answers are kept for the latest few classes of arguments: a simulation repeats one or two.
	entries [4]entry
	entry   *entry // of the arguments that are bound
	oldest  int
	key     []int64
	// sizesInKey is how much of the key comes from the arrays.
	sizesInKey int

	// thorough has an access searched even if data decides whether it happens. That can only rule an overrun out.
	thorough  bool
	suspects  []suspect
	lattices  []Lattice
	unread    Verdict
	added     firstID
	onlyAdded func() bool
	sizing    sizing
}

// An entry is the answers for all the arguments that have its key.
type entry struct {
	key []int64

	checked bool
	launch  Launch
	result  Result

	sized   bool
	request SizeRequest
	size    Size

	padding padding
	canPad  bool

	footprints footprints // of launch
}

// NewChecker returns a checker of k's launches.
func (k *Kernel) NewChecker() *Checker {
	c := &Checker{solver: solver{record: &k.record, values: make([]value, len(k.Nodes)), known: make([]bool, len(k.Nodes))}}
	c.args, c.search.solver = &c.bound, &c.solver
	c.onlyAdded = func() bool { return c.from(c.added) }
	c.bound.init(&k.record)
	return c
}

// Bind takes a call's arguments, one for each parameter, which the checker reads until the next Bind. It
// reports whether every answer is what it was for the arguments before.
func (c *Checker) Bind(args []Arg) (same bool) {
	c.bound.list, c.bound.longest, c.key = args, 0, c.key[:0]
	for param, array := range c.arrayOf {
		a := &args[param]
		switch kind := c.Arrays[array].Kind; {
		case kind == access.Argument:
			c.key = append(c.key, a.Size<<2|access.Truth(a.Null)<<1|access.Truth(a.GivesNoSize))
			if a.Size > c.bound.longest { // which spares most divisions
				c.bound.longest = max(c.bound.longest, a.Size/c.Arrays[array].Elem)
			}
		case kind == access.Image:
			c.key = append(c.key, int64(a.Image[0]), int64(a.Image[1]), int64(a.Image[2]))
			c.bound.longest = max(c.bound.longest, int64(max(a.Image[0], a.Image[1], a.Image[2])))
		case a.Varies:
			c.key = append(c.key, int64(param), a.Least, a.Most)
		}
	}
	return c.findEntry()
}

// BindValues is Bind for the same arguments as before, of which only the contents of Bytes may have changed.
func (c *Checker) BindValues() (same bool) {
	if len(c.uniform) == 0 {
		return true
	}
	c.key = c.key[:c.sizesInKey]
	return c.findEntry()
}

// findEntry completes the key, and finds its entry. Of the scalars it holds only what the rest of the record uses,
// so a step's number changes nothing if all that matters is whether it is a multiple of 100.
func (c *Checker) findEntry() (same bool) {
	if c.entry != nil && slices.Equal(c.entry.key[:c.sizesInKey], c.key) && c.bound.isEvaluated(c.record) {
		return true
	}
	c.sizesInKey = len(c.key)
	c.bound.evaluate(c.record)
	for _, input := range c.inputs {
		r := c.bound.results[input]
		if r.flaw != sound { // then the solver looks at its operands
			c.key = c.key[:c.sizesInKey]
			for _, node := range c.uniform {
				c.key = append(c.key, c.bound.results[node].n, int64(c.bound.results[node].flaw))
			}
			break
		}
		c.key = append(c.key, r.n)
	}
	if c.entry != nil && slices.Equal(c.entry.key, c.key) {
		return true
	}
	for i := range c.entries {
		if e := &c.entries[i]; e.key != nil && slices.Equal(e.key, c.key) {
			c.entry = e
			return false
		}
	}
	e := &c.entries[c.oldest]
	c.entry, c.oldest = e, (c.oldest+1)%len(c.entries)
	e.key, e.checked, e.sized, e.padding = append(e.key[:0], c.key...), false, false, padding{}
	return false
}
