// Folds tiles, with a group for each. The file stands in a program once for each kernel: the host defines its name
// FOLD, its parameters SOURCE, and fetch(i), which gives a value.

__kernel IN_GROUPS void FOLD(SOURCE, long n, int is_last, __global void *totals, __global RESULT *result PARAMS) {
	__local T shares[GROUP];
	long tile = get_group_id(0);
	uint me = get_local_id(0);

	T own[ITEMS];
	FETCH_SPREAD(own, fetch, tile, n, IDENTITY);
#if !COMMUTES
	__local T slots[SLOTS];
	MAKE_CONSECUTIVE(own, slots);
#endif
#pragma unroll
	for (int width = 1; width < ITEMS; width *= 2) {
#pragma unroll
		for (int k = 0; k < ITEMS; k += 2 * width) {
			own[k] = combine(own[k], own[k + width]);
		}
	}
	shares[me] = own[0];
	OCLRUN_SCAN_IN_PLACE(shares, me, GROUP, combine);

	if (me == 0) {
		T total = shares[GROUP - 1];
		if (!is_last) {
			((__global T *)totals)[tile] = total;
		} else {
			finish(result, total);
		}
	}
}
