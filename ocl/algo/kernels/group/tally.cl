// Counts the digits of a sort's spans, with a group for each span and a work-item for each digit.

#define fetch_key(i) LOAD_BITS(keys, i)

__kernel IN_GROUPS void tally(__global const void *keys, long n, long span, int shift, __global void *counts) {
	__local uint tallies[DIGITS];
	uint me = get_local_id(0);
	long end = min((long)(get_group_id(0) + 1) * span, n);
	tallies[me] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	for (long tile = get_group_id(0) * (span / TILE); tile * TILE < end; tile++) {
		BITS own[ITEMS];
		FETCH_SPREAD(own, fetch_key, tile, n, 0);
		int count = min(n - tile * TILE, TILE);
#pragma unroll
		for (int k = 0; k < ITEMS; k++) {
			if (k * GROUP + me < count) {
				atomic_inc(&tallies[digit_of(own[k], shift)]);
			}
		}
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	((__global long *)counts)[me * get_num_groups(0) + get_group_id(0)] = tallies[me];
}
