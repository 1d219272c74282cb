// Finds the index of the first extreme element, after extreme.cl. If there are several tiles, `totals` has the fold
// of each, and only one of them is searched. One group runs this.

#define EARLIER(a, b) ((b).s0 < (a).s0 || ((b).s0 == (a).s0 && (b).s1 < (a).s1) ? (b) : (a))

// Returns the index of the first extreme one among some elements, or some of the totals. The zeros are equal here.
static __attribute__((always_inline)) long first_extreme(__global const void *array, bool has_totals, long first, long end, __local ulong2 *shares PARAMS) {
	uint me = get_local_id(0);
	ulong least_key = ULONG_MAX, place = ULONG_MAX;
	for (long i = first + me; i < end; i += LOCATORS) {
		BITS bits = has_totals ? bits_of(LOAD_BITS(array, i) ^ FLIP) : LOAD_BITS(array, i);
		BITS key = is_nan(bits) ? 0 : key_of(bits) ^ FLIP;
		if (key < least_key || place == ULONG_MAX) {
			least_key = key;
			place = i;
		}
	}
#if LOCATORS > 1
	barrier(CLK_LOCAL_MEM_FENCE);
	shares[me] = (ulong2)(least_key, place);
	OCLRUN_SCAN_IN_PLACE(shares, me, LOCATORS, EARLIER);
	place = shares[LOCATORS - 1].s1;
#endif
	return place;
}

__kernel __attribute__((reqd_work_group_size(LOCATORS, 1, 1))) void locate(__global const void *x, long n, __global const void *totals, __global long *result PARAMS) {
	__local ulong2 shares[LOCATORS];
	long tile = first_extreme(totals, true, 0, n > TILE ? (n - 1) / TILE + 1 : 0, shares ARGS);
	long first = n > TILE ? tile * TILE : 0;
	long place = first_extreme(x, false, first, min(first + TILE, n), shares ARGS);
	if (get_local_id(0) == 0) {
		*result = place;
	}
}
