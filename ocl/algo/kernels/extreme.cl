// The least of x, or with `greatest` the greatest. A NaN beats every number.

#define PARAMS , int greatest
#define ARGS , greatest
#define FLIP ((BITS)(greatest ? ~(BITS)0 : 0))

static BITS contender(BITS bits PARAMS) { return is_nan(bits) ? 0 : rank_of(bits) ^ FLIP; }

static BITS least(BITS a, BITS b) { return b < a ? b : a; }

#define T BITS
#define INPUTS __global const void *x
#define value(i) contender(LOAD_BITS(x, i) ARGS)
#define COMMUTES 1
#define IDENTITY ((T) ~(T)0)
#define combine(a, b) least(a, b)
#define RESULT void
#define finish(result, total) *(__global BITS *)(result) = bits_of((total) ^ FLIP)
