// Moves the marked elements together, unless they are more than `room`. `ends` is the scan of the tiles' counts.

__kernel AS_THREADS void compact(__global void *dst, long room, __global const void *src, long n, __global const void *marks, __global const void *ends) {
	long tile = get_global_id(0), end = min((tile + 1) * TILE, n);
	if (((__global const long *)ends)[(n - 1) / TILE] > room) {
		return;
	}
	__global cargo *next = (__global cargo *)dst + (tile > 0 ? ((__global const long *)ends)[tile - 1] : 0);
	for (long first = tile * TILE; first < end; first += 64) {
		__global const uint *words = (__global const uint *)marks + first / 32;
		for (int line = 0; line < sizeof(cargo); line++) {
			PREFETCH((__global const cargo *)src + first, 2048 + 64 * line);
		}
		for (ulong bits = upsample(first + 32 < end ? words[1] : 0, words[0]); bits != 0; bits &= bits - 1) {
			*next++ = ((__global const cargo *)src)[first + popcount(~bits & (bits - 1))];
		}
	}
}
