package plan

import "testing"

func TestPlanPrintsAsATable(t *testing.T) {
	const tiles = `__kernel void tiles(__global const float *bias, __global float *x, __global float *y, __local float *tile, int n) {
		x[get_global_id(0)] += tile[n] + (bias ? y[n] : 0);
	}`
	x := floats(1009)
	for want, p := range map[string]*Plan{
		`mul on the device
global size  [1009]    the length of the arrays that are indexed by id: a, b, c
local size   [256]     chosen from the sizes that suit the device, with a tail of 241
array        accesses  route
  a          [0:1009]  copied with the other small inputs to the device only: no result is stored in it
  b          [0:1009]  copied with the other small inputs to the device only: no result is stored in it
  c          [0:1009]  copied from the device only: the kernel overwrites it`: mustPlan(t, kernelOn(t, nvidia, mulSource), floats(1009), floats(1009), x),

		`mul on the device
global size  [1009]    the length of the arrays that are indexed by id: a, b, c
local size   [64]      chosen from the sizes that suit the device, with a tail of 49
array        accesses  route
  a          [0:1009]  copied to the device only: no result is stored in it; not in place, since its elements are converted or repacked
  b          [0:1009]  used in place: the device shares the host's memory
  c          [0:1009]  the same buffer as b`: mustPlan(t, kernelOn(t, pocl, mulSource), convert(make([]float64, 1009)), x, x),

		`tiles on the device
global size    [4]       as asked by ocl.GlobalSize
global offset  [2]       as asked by ocl.GlobalOffset
local size     any       left to the driver: none of the sizes that suit the device fits
array          accesses  route
  bias         none      a null pointer
  x            [2:6]     resident; it starts as zeros
  y            none      resident
  tile         [1:2]     local memory: 64 bytes for each work-group`: mustPlan(t, kernelOn(t, nvidia, tiles),
			Null(), out(newBuffer(nvidia, 8)), newBuffer(nvidia, 8), LocalMem(16), 1, global(4), offset(2), local()),
	} {
		if got := p.String(); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
