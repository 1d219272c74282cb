// A thread takes each span.

#define BATCH 256 // keys whose digits are worked out together, in vectors

static int fetch_digits(uchar *digits, __global const void *keys, long first, long end, int shift) {
	int count = min(end - first, (long)BATCH);
	for (int j = 0; j < count; j++) {
		digits[j] = digit_of(LOAD_BITS(keys, first + j), shift);
	}
	return count;
}

__kernel AS_THREADS void tally(__global const void *keys, long n, long span, int shift, __global void *counts) {
	long me = get_global_id(0), end = min((me + 1) * span, n);
	uint tallies[4][DIGITS] = {{0}}; // with one, each of a run of equal digits would wait for the one before
	for (long first = me * span; first < end; first += BATCH) {
		uchar digits[BATCH];
		int count = fetch_digits(digits, keys, first, end, shift), j = 0;
		for (; j + 4 <= count; j += 4) {
			tallies[0][digits[j]]++;
			tallies[1][digits[j + 1]]++;
			tallies[2][digits[j + 2]]++;
			tallies[3][digits[j + 3]]++;
		}
		for (; j < count; j++) {
			tallies[0][digits[j]]++;
		}
	}
	for (int d = 0; d < DIGITS; d++) {
		((__global long *)counts)[d * get_global_size(0) + me] = tallies[0][d] + tallies[1][d] + tallies[2][d] + tallies[3][d];
	}
}

// The processor follows far fewer than DIGITS runs of memory by itself, so it is asked for each one's next line.
__kernel AS_THREADS void scatter(
	__global void *restrict keys_to, __global const void *restrict keys_from, long n, long span, int shift, __global const void *starts VALUES) {
	long me = get_global_id(0), end = min((me + 1) * span, n), next[DIGITS];
	for (int d = 0; d < DIGITS; d++) {
		next[d] = ((__global const long *)starts)[d * get_global_size(0) + me];
	}
	for (long first = me * span; first < end; first += BATCH) {
		uchar digits[BATCH];
		int count = fetch_digits(digits, keys_from, first, end, shift);
		for (int j = 0; j < count; j++) {
			long to = next[digits[j]]++;
			((__global BITS *)keys_to)[to] = LOAD_BITS(keys_from, first + j);
			PREFETCH((__global BITS *)keys_to + to, 64);
#if HAS_VALUES
			((__global cargo *)values_to)[to] = ((__global const cargo *)values_from)[first + j];
			PREFETCH((__global cargo *)values_to + to, 64);
#endif
		}
	}
}
