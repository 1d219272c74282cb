// Scans tiles, with a thread for each. `totals` has the exclusive scan of the tiles' totals, if there are several.

// scan_run scans RUN values from i, after a prefix, and returns their own total.
#ifdef T8 // a sum, of numbers that have vectors

#define RUN 64

static T scan_run(__global void *dst, INPUTS, long i, T prefix, int exclusive) {
	T total = 0;
#pragma unroll
	for (int part = 0; part < RUN / 8; part++, i += 8) {
		T8 sums = load8(x, i), zeros = 0;
		PREFETCH((__global const ELEMENT *)x + i, 2048);
		PREFETCH((__global ELEMENT *)dst + i, 2048);
		sums += (T8)(zeros.s0, sums.s012, sums.s3456);
		sums += (T8)(zeros.s01, sums.s01, sums.s2345);
		sums += (T8)(zeros.lo, sums.lo);
		T8 out = prefix + (total + (exclusive ? (T8)(zeros.s0, sums.s012, sums.s3456) : sums));
		total += sums.s7;
		store8(dst, i, out);
	}
	return total;
}

#else

#define RUN 16

static T scan_run(__global void *dst, INPUTS, long i, T prefix, int exclusive PARAMS) {
	T total = IDENTITY, previous = prefix;
	for (int j = 0; j < RUN; j++) {
		total = combine(total, value(i + j));
		T next = combine(prefix, total);
		store(dst, i + j, exclusive ? previous : next);
		previous = next;
	}
	return total;
}

#endif

__kernel AS_THREADS void scan(__global void *dst, INPUTS, long n, __global const void *totals, int exclusive PARAMS) {
	long tile = get_global_id(0), i = tile * TILE, end = min(i + TILE, n);

	// The runs so far make up spans of falling powers of two, as the bits of their number do. So a prefix is the
	// total of few spans, each of which is a pairwise one.
	T spans[16], before[16 + 1];
	int top = 0;
	before[0] = IDENTITY;
	if (tile > 0) {
		before[0] = ((__global const T *)totals)[tile];
	}

	for (uint run = 1; i + RUN <= end; run++, i += RUN) {
		T span = scan_run(dst, x, i, before[top], exclusive ARGS);
		for (uint k = run; k % 2 == 0; k /= 2) {
			top--;
			span = combine(spans[top], span);
		}
		spans[top] = span;
		before[top + 1] = combine(before[top], span);
		top++;
	}

	for (T sum = IDENTITY; i < end; i++) {
		T next = combine(sum, value(i));
		store(dst, i, combine(before[top], exclusive ? sum : next));
		sum = next;
	}
}
