// Fills dst from stream 0 of a seed, with normal numbers if NORMAL. A work-item takes one index of the stream.

#include <oclrun/random.h>

#if SIZE == 8
#define WIDTH 2
#else
#define WIDTH 4
#endif
#define NUMBERS JOIN(NUMBER, WIDTH)

static NUMBERS draw(ulong seed, ulong index) {
#if NORMAL
	return JOIN(oclrun_normal_, NUMBERS)(seed, 0, index);
#elif IS_HALF // with more bits it could be rounded to 1
	return convert_float4(oclrun_random_bits(seed, 0, index) >> 21) * 0x1p-11f;
#elif IS_FLOAT
	return JOIN(oclrun_uniform_, NUMBERS)(seed, 0, index);
#elif SIZE == 8
	uint4 bits = oclrun_random_bits(seed, 0, index);
	return JOIN(convert_, NUMBERS)(upsample(bits.odd, bits.even));
#else
	return JOIN(convert_, NUMBERS)(oclrun_random_bits(seed, 0, index) >> (32 - 8 * SIZE));
#endif
}

// Stores the first `count` of a draw's numbers, one by one.
static void store_some(__global void *dst, long index, NUMBERS numbers, long count) {
	STORE(dst, index * WIDTH, numbers.s0);
	if (count > 1) {
		STORE(dst, index * WIDTH + 1, numbers.s1);
	}
#if WIDTH == 4
	if (count > 2) {
		STORE(dst, index * WIDTH + 2, numbers.s2);
	}
	if (count > 3) {
		STORE(dst, index * WIDTH + 3, numbers.s3);
	}
#endif
}

__kernel void fill(__global void *dst, long draws, ulong seed) {
	long index = get_global_id(0);
	if (index < draws) {
#if SERIAL || IS_HALF // a CPU's compiler makes its own vectors, of many work-items
		store_some(dst, index, draw(seed, index), WIDTH);
#else
		((__global NUMBERS *)dst)[index] = draw(seed, index);
#endif
	}
}

// Stores the numbers that are left over after the whole draws.
__kernel void fill_end(__global void *dst, long n, ulong seed) { store_some(dst, n / WIDTH, draw(seed, n / WIDTH), n % WIDTH); }
