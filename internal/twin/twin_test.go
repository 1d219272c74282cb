package twin

import "testing"

type (
	inner struct {
		N    int `json:"n"`
		Next *inner
	}
	public struct {
		N    int `json:"n"`
		Next *public
	}
	retagged struct {
		N    int `json:"m"`
		Next *retagged
	}
	retyped struct {
		N    uint `json:"n"`
		Next *retyped
	}
	reordered struct {
		Next *reordered
		N    int `json:"n"`
	}
)

func TestTwins(t *testing.T) {
	if err := Check[[]public, []inner](); err != nil {
		t.Error(err)
	}
	if got := As[[]public]([]inner{{1, &inner{N: 2}}}); len(got) != 1 || got[0].N != 1 || got[0].Next.N != 2 {
		t.Errorf("got %+v", got)
	}
	for i, err := range []error{Check[[]retagged, []inner](), Check[*retyped, *inner](), Check[reordered, inner](), Check[[]inner, inner]()} {
		if err == nil {
			t.Errorf("pair %d passes for twins", i)
		}
	}
}
