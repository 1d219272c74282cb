package symbolic_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/clc/access"
)

var comparisons = map[string]func(a, b int64) bool{
	"<": func(a, b int64) bool { return a < b }, "<=": func(a, b int64) bool { return a <= b },
	">": func(a, b int64) bool { return a > b }, ">=": func(a, b int64) bool { return a >= b },
}

// With constants for its ends, the rounds of a loop fold to a constant, which must be what running it gives.
func TestRoundsAreCounted(t *testing.T) {
	ends := map[access.Type][]int64{
		access.Int:  {math.MinInt32, math.MinInt32 + 2, math.MinInt32 + 3, -4, 0, 5, math.MaxInt32 - 3, math.MaxInt32 - 2, math.MaxInt32},
		access.Uint: {0, 1, 2, 3, 8, math.MaxInt32, math.MaxInt32 + 4, math.MaxUint32 - 3, math.MaxUint32 - 2, math.MaxUint32},
	}
	for typ, values := range ends {
		for op, holds := range comparisons {
			for _, step := range []int64{-3, -1, 1, 3} {
				for _, first := range values {
					for _, end := range values {
						if max(first-end, end-first) < 20 {
							checkRounds(t, typ, op, func(j int64) bool { return holds(j, end) }, first, end, step)
						}
					}
				}
			}
		}
	}
}

func checkRounds(t *testing.T, typ access.Type, op string, goesOn func(int64) bool, first, end, step int64) {
	loop := fmt.Sprintf("for (%v j = %dL; j %s (%[1]v)%[4]dL; j += %d) a++;", typ, first, op, end, step)
	j, rounds := first, int64(0)
	for ; goesOn(j) && typ.Wrap(j) == j && rounds < 100; j += step {
		rounds++
	}
	ended := typ.Wrap(j) == j && rounds < 100

	record := recordOf(t, around(loop+" *a = 1;"))
	offset := record.Nodes[record.Accesses[0].Offset]
	towardsEnd, farFromLimits := strings.HasPrefix(op, "<") == (step > 0), typ.Wrap(end+step) == end+step
	switch {
	case offset.Op == access.Const && (!ended || offset.N != 4*rounds):
		t.Errorf("%s: got %d rounds, want %d (it ends: %v)", loop, offset.N/4, rounds, ended)
	case offset.Op != access.Const && towardsEnd && farFromLimits:
		t.Errorf("%s: its rounds aren't counted", loop)
	}
}
