package exec

import (
	"testing"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/twin"
)

func TestRangesAreTwins(t *testing.T) {
	if err := twin.Check[plan.Range, cl.Range](); err != nil {
		t.Error(err)
	}
}

func TestNearestDamageIsReported(t *testing.T) {
	const guard, size, elemSize = 64, 40, 4
	for _, test := range []struct {
		damaged []int // bytes of the zones
		index   int
	}{
		{[]int{guard}, 10}, {[]int{guard - 1}, -1}, {[]int{0}, -16}, {[]int{2*guard - 1}, 25}, {[]int{3, guard + 9}, 12},
	} {
		guards := make([]byte, 2*guard)
		for i := range guards {
			guards[i] = guardByte(i)
		}
		if _, damaged := nearestDamage(guards, size, elemSize); damaged {
			t.Fatal("intact zones count as damaged")
		}
		for _, i := range test.damaged {
			guards[i] = 0
		}
		if index, damaged := nearestDamage(guards, size, elemSize); !damaged || index != test.index {
			t.Errorf("damage at %v gave element %d, want %d", test.damaged, index, test.index)
		}
	}
}
