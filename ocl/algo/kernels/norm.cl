// The Euclidean norm of x. No square overflows or vanishes.

#define INPUTS __global const void *x
#define COMMUTES 1
#define IDENTITY ((T)(0))

#if !IS_FLOAT

// The host takes the root of the exact sum. That is (low, high), and stays at the largest once it has overflowed.
static ulong2 square(ulong size) { return (ulong2)(size * size, mul_hi(size, size)); }

static ulong2 add(ulong2 a, ulong2 b) {
	ulong carry = hadd(a.s0, b.s0) >> 63;
	return (ulong2)(a.s0 + b.s0, add_sat(add_sat(a.s1, b.s1), carry));
}

// The largest square is below 2^128 - 2^64, so a sum that may have overflowed is too large for any root.
#define T ulong2
#define value(i) square(abs(LOAD(x, i)))
#define combine(a, b) add(a, b)
#define RESULT ulong2
#define finish(result, total) *(result) = (total)

#else

#define combine(a, b) ((a) + (b))
#define RESULT void

#if IS_HALF || (SIZE == 4 && HAS_DOUBLE) // a wider type holds every square

#define T WIDE
#define value(i) ((WIDE)LOAD(x, i) * LOAD(x, i))
#define finish(result, total) STORE(result, 0, sqrt(total))

#else

// Blue's method: small, middling and large numbers have a sum each, at its own scale.
#if SIZE == 8
#define T double4
#define SMALL 0x1p-480
#define LARGE 0x1p480
#define SCALE 0x1p600
#else
#define T float4
#define SMALL 0x1p-52f
#define LARGE 0x1p40f
#define SCALE 0x1p88f
#endif

static T square(NUMBER x) {
	bool small = fabs(x) < SMALL, large = fabs(x) > LARGE;
	x *= small ? SCALE : large ? 1 / SCALE : 1;
	return (T)(small ? x * x : 0, small || large ? 0 : x * x, large ? x * x : 0, 0);
}

static NUMBER root(T sums) {
	if (isnan(sums.s1)) {
		return sums.s1;
	}
	return hypot(hypot(sqrt(sums.s0) / SCALE, sqrt(sums.s1)), sqrt(sums.s2) * SCALE);
}

#define value(i) square(LOAD(x, i))
#define finish(result, total) STORE(result, 0, root(total))

#endif
#endif
