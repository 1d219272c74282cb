// Moves the marked elements together, unless they are more than `room`. `ends` is the scan of the tiles' counts.

__kernel IN_GROUPS void compact(
	__global void *restrict dst, long room, __global const void *restrict src, long n, __global const void *marks, __global const void *ends) {
	__local ushort sources[GROUP * ITEMS]; // where in the tile each kept element is
	__local uint shares[GROUP];
	long tile = get_group_id(0);
	uint me = get_local_id(0), bits = ((__global const ushort *)marks)[tile * GROUP + me];
	bool fits = ((__global const long *)ends)[(n - 1) / TILE] <= room;
	__global cargo *to = (__global cargo *)dst + (tile > 0 ? ((__global const long *)ends)[tile - 1] : 0);
	__global const cargo *from = (__global const cargo *)src + tile * TILE;

	shares[me] = popcount(bits);
	OCLRUN_SCAN_IN_PLACE(shares, me, GROUP, OCLRUN_SUM);
	uint count = fits ? shares[GROUP - 1] : 0, next = shares[me] - popcount(bits);
#pragma unroll
	for (int k = 0; k < ITEMS; k++) {
		if (bits >> k & 1) {
			sources[next++] = me * ITEMS + k;
		}
	}
	barrier(CLK_LOCAL_MEM_FENCE);

	for (uint j = me; j < count; j += 4 * GROUP) { // four loads are under way at once
		cargo own[4];
#pragma unroll
		for (int k = 0; k < 4; k++) {
			own[k] = from[sources[min(j + k * GROUP, count - 1)]];
		}
#pragma unroll
		for (int k = 0; k < 4; k++) {
			if (j + k * GROUP < count) {
				to[j + k * GROUP] = own[k];
			}
		}
	}
}
