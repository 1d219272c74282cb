// Counts keys in `table`, which is scratch memory: the user's counts change only if all went well.
// The table's first word has the faults, and the bins follow it.

#define OUTSIDE 1
#define OVERFLOWED 2

__kernel void clear(__global void *table, long bins) {
	if (get_global_id(0) <= bins) {
		((__global uint *)table)[get_global_id(0)] = 0;
	}
}

// Returns a key's bin, or one that is past all others.
static ulong bin_of(NUMBER key) {
#if IS_FLOAT
	return key >= 0 && key < 0x1p62f ? (ulong)key : ULONG_MAX;
#else
	return key;
#endif
}

static void add_to_bin(__global uint *table, ulong bin, uint count, long n) {
	if (n <= UINT_MAX) { // an atomic whose result isn't used is far quicker on a GPU
		atomic_add(table + 1 + bin, count);
	} else if (atomic_add(table + 1 + bin, count) > UINT_MAX - count) {
		atomic_or(table, OVERFLOWED);
	}
}

// Each group takes a span of the keys. If the bins are few, it counts in local memory first.
__kernel void tally(__global const void *keys, long n, long span, __global void *table, long bins) {
	__local uint tallies[LOCAL_BINS];
	int me = get_local_id(0), local_bins = bins <= LOCAL_BINS ? bins : 0;
	long end = min((long)(get_group_id(0) + 1) * span, n);
	for (int bin = me; bin < local_bins; bin += GROUP) {
		tallies[bin] = 0;
	}
	barrier(CLK_LOCAL_MEM_FENCE);

	bool outside = false;
	for (long i = get_group_id(0) * span + me; i < end; i += 4 * GROUP) { // four loads are under way at once
		ulong own[4];
#pragma unroll
		for (int k = 0; k < 4; k++) {
			own[k] = bin_of(LOAD(keys, min(i + k * GROUP, end - 1)));
		}
#pragma unroll
		for (int k = 0; k < 4; k++) {
			if (i + k * GROUP >= end) {
				continue;
			}
			if (own[k] >= (ulong)bins) {
				outside = true;
			} else if (local_bins == 0) {
				add_to_bin(table, own[k], 1, n);
			} else if (GROUP == 1) {
				tallies[own[k]]++;
			} else {
				atomic_inc(&tallies[own[k]]);
			}
		}
	}
	if (outside) {
		atomic_or((__global uint *)table, OUTSIDE);
	}

	barrier(CLK_LOCAL_MEM_FENCE);
	for (int bin = me; bin < local_bins; bin += GROUP) {
		if (tallies[bin] > 0) {
			add_to_bin(table, bin, tallies[bin], n);
		}
	}
}

__kernel void commit(__global void *counts, __global const void *table, long bins) {
	__global const uint *words = table;
	if (get_global_id(0) < bins && words[0] == 0) {
		((__global uint *)counts)[get_global_id(0)] = words[1 + get_global_id(0)];
	}
}
