package plan

import "testing"

func TestHugeGroupsAreForLaunchesWithManyOfThem(t *testing.T) {
	for _, test := range []struct{ units, width, want int }{
		{2, 256 << 10, 4096}, {2, 128 << 10, 1024}, {2, 256<<10 + 1024, 1024}, {64, 256 << 10, 1024}, {64, 8 << 20, 4096},
	} {
		dev := describe("Portable Computing Language", "cpu", true)
		dev.Info.ComputeUnits, dev.Info.MaxWorkGroupSize, dev.Info.MaxWorkItemSizes[0] = test.units, 4096, 4096
		k := kernelOn(t, dev, over("x[i] = y[0];"))
		k.MaxGroup = 4096
		if p := mustPlan(t, k, floats(test.width), floats(1)); p.Whole.Local[0] != test.want || p.Tail != 0 {
			t.Errorf("%+v: got\n%v", test, p)
		}
	}
}
