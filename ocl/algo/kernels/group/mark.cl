// Sets a bit of `marks` for each element that is kept, and counts those of each tile. A work-item's ITEMS consecutive
// elements have one ushort.

#define fetch_value(i) value(i)

__kernel IN_GROUPS void mark(INPUTS, long n, __global void *marks, __global void *counts CONSTANTS) {
	__local uint slots[SLOTS], shares[GROUP];
	long tile = get_group_id(0);
	uint me = get_local_id(0), kept[ITEMS], bits = 0;
	FETCH_SPREAD(kept, fetch_value, tile, n, 0);
	MAKE_CONSECUTIVE(kept, slots);
#pragma unroll
	for (int k = 0; k < ITEMS; k++) {
		bits |= kept[k] << k;
	}
	((__global ushort *)marks)[tile * GROUP + me] = bits;
	shares[me] = popcount(bits);
	OCLRUN_SCAN_IN_PLACE(shares, me, GROUP, OCLRUN_SUM);
	if (me == 0) {
		((__global long *)counts)[tile] = shares[GROUP - 1];
	}
}
