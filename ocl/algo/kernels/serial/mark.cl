// Sets a bit of `marks` for each element that is kept, and counts those of each tile.

__kernel AS_THREADS void mark(INPUTS, long n, __global void *marks, __global void *counts CONSTANTS) {
	long tile = get_global_id(0), end = min((tile + 1) * TILE, n), count = 0;
	for (long first = tile * TILE; first < end; first += 32) {
		uint bits = 0;
		if (first + 32 <= end) {
			for (int j = 0; j < 32; j++) {
				bits |= (uint)value(first + j) << j;
			}
		} else {
			for (int j = 0; first + j < end; j++) {
				bits |= (uint)value(first + j) << j;
			}
		}
		((__global uint *)marks)[first / 32] = bits;
		count += popcount(bits);
	}
	((__global long *)counts)[tile] = count;
}
