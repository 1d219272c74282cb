// Calls apply(i) for each element. With SPREAD a work-item takes ITEMS of them, which lie GROUP apart.

#if SPREAD

__kernel void Map(VARIABLES, long n) {
	long first = get_group_id(0) * (GROUP * ITEMS) + get_local_id(0);
	if (first + (ITEMS - 1) * GROUP < n) {
#pragma unroll
		for (int k = 0; k < ITEMS; k++) {
			apply(first + k * GROUP);
		}
	} else {
		for (long i = first; i < n; i += GROUP) {
			apply(i);
		}
	}
}

#else

__kernel void Map(VARIABLES) { apply(get_global_id(0)); }

#endif
