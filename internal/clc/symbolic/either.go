package symbolic

import "github.com/oclrun/oclrun/internal/clc/access"

// maxAlternatives is how many pointers one value may stand for. With more, their arrays are lost.
const maxAlternatives = 8

// A choice is the pointer cond ? a : b, whose sides lead into different arrays, or of which one is null.
type choice struct {
	cond         access.Ref
	a, b         value
	alternatives int
}

// alternatives returns how many pointers v stands for, which is 0 unless it is a pointer that is followed.
func (x *run) alternatives(v value) int {
	switch v.kind {
	case pointer, null:
		return 1
	case either:
		return x.choices[v.array].alternatives
	}
	return 0
}

// mergePointers returns cond ? a : b. It reports false unless both are followed, and few enough.
func (x *run) mergePointers(cond access.Ref, a, b value) (value, bool) {
	m, n := x.alternatives(a), x.alternatives(b)
	if m == 0 || n == 0 || m+n > maxAlternatives {
		return value{}, false
	}
	return x.addChoice(choice{cond, a, b, m + n}), true
}

func (x *run) addChoice(c choice) value {
	x.spend(1)
	x.choices = append(x.choices, c)
	return value{kind: either, array: int32(len(x.choices) - 1)}
}

// accessEither records an access through each side of a choice, under the condition for that side.
func (x *run) accessEither(c choice, through func(side value)) {
	outer := x.scope
	x.push(c.cond, false)
	through(c.a)
	x.scope = outer
	x.push(x.not(c.cond), false)
	through(c.b)
	x.scope = outer
}
