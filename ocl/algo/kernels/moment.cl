// The mean of the `length` elements of x, or with VARIANCE their unbiased variance. The result is a STATISTIC.

#define PARAMS , long length
#define ARGS , length
#define RESULT void
#define COMMUTES 1
#define IDENTITY ((T)(0))
#define combine(a, b) ((a) + (b))

#if VARIANCE

// The deviations' own sum corrects for the rounding of the mean.
static WIDE2 powers(WIDE deviation) { return (WIDE2)(deviation, deviation * deviation); }

static WIDE variance(WIDE2 sums, WIDE count) {
	WIDE squares = isinf(sums.s1) ? sums.s1 : sums.s1 - sums.s0 * (sums.s0 / count);
	return squares < 0 ? 0 : squares / (count - 1);
}

#define T WIDE2
#define INPUTS __global const void *x, __global const void *mean
#define value(i) powers((WIDE)LOAD(x, i) - *(__global const WIDE *)mean)
#define finish(result, total) *(__global STATISTIC *)(result) = variance(total, length)

#else

#define T WIDE
#define INPUTS __global const void *x
#define value(i) ((WIDE)LOAD(x, i))
#define finish(result, total) *(__global STATISTIC *)(result) = (total) / length

#endif
