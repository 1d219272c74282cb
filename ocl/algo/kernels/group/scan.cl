// Scans tiles, with a group for each. If there are several, `totals` has the exclusive scan of their totals, or with
// SINGLE_PASS is a cleared board.

#define fetch_value(i) value(i)

__kernel IN_GROUPS void scan(__global void *dst, INPUTS, long n, __global void *totals, int exclusive PARAMS) {
	__local T slots[SLOTS], shares[GROUP];
	uint me = get_local_id(0);
#if SINGLE_PASS
	__local uint ticket;
	long tile = take_tile(totals, &ticket);
#else
	long tile = get_group_id(0);
#endif

	T own[ITEMS];
	FETCH_SPREAD(own, fetch_value, tile, n, IDENTITY);
	MAKE_CONSECUTIVE(own, slots);
#pragma unroll
	for (int width = 1; width < ITEMS; width *= 2) { // as OCLRUN_SCAN_IN_PLACE does
#pragma unroll
		for (int k = 0; k < ITEMS; k++) {
			if (k & width) {
				own[k] = combine(own[(k & ~(width - 1)) - 1], own[k]);
			}
		}
	}
	shares[me] = own[ITEMS - 1];
	OCLRUN_SCAN_IN_PLACE(shares, me, GROUP, combine);

	T prefix = IDENTITY;
	if (me > 0) {
		prefix = shares[me - 1];
	}
#if SINGLE_PASS
	prefix = combine(look_back(totals, tile, shares[GROUP - 1], shares ARGS), prefix);
#else
	if (tile > 0) {
		prefix = combine(((__global const T *)totals)[tile], prefix);
	}
#endif

	T previous = prefix;
#pragma unroll
	for (int k = 0; k < ITEMS; k++) {
		T sum = combine(prefix, own[k]);
		slots[SLOT(me * ITEMS) + k] = exclusive ? previous : sum;
		previous = sum;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	int count = min(n - tile * TILE, TILE);
#pragma unroll
	for (int k = 0; k < ITEMS; k++) {
		if (k * GROUP + me < count) {
			store(dst, tile * TILE + me + k * GROUP, slots[SLOT(k * GROUP + me)]);
		}
	}
}
