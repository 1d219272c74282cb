// The sum of x, or with DOT of x*y.

// Unsigned integers wrap around, as all of Go's do.
#if IS_FLOAT
#define T NUMBER
#elif SIZE == 8
#define T ulong
#else
#define T uint
#endif

#if DOT
#define INPUTS __global const void *x, __global const void *y
#define value(i) ((T)LOAD(x, i) * (T)LOAD(y, i))
#else
#define INPUTS __global const void *x
#define value(i) ((T)LOAD(x, i))
#endif

#define COMMUTES 1
#define IDENTITY ((T)(0))
#define combine(a, b) ((a) + (b))
#define RESULT void
#define finish(result, total) STORE(result, 0, total)
#define store(dst, i, total) STORE(dst, i, total)

#if !IS_COMPLEX && !IS_HALF
#define T8 JOIN(T, 8)
#define load8(x, i) JOIN(convert_, T8)(vload8(0, (__global const ELEMENT *)(x) + (i)))
#define store8(dst, i, totals) vstore8(JOIN(convert_, JOIN(ELEMENT, 8))(totals), 0, (__global ELEMENT *)(dst) + (i))
#endif
