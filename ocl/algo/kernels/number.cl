// How the kernels see an array of numbers. The host defines
//
//	ELEMENT    its type in memory           IS_FLOAT, IS_SIGNED, IS_HALF, IS_COMPLEX
//	BITS       the unsigned one of its size  SIZE, in bytes
//
// Arrays come as void pointers, so that one kernel serves both the user's and the scratch memory.

#if IS_HALF // few devices compute in half
#define NUMBER float
#define LOAD(array, i) vload_half(i, (__global const half *)(array))
#define STORE(array, i, v) vstore_half(v, i, (__global half *)(array))
#else
#define NUMBER ELEMENT
#define LOAD(array, i) (((__global const ELEMENT *)(array))[i])
#define STORE(array, i, v) ((__global ELEMENT *)(array))[i] = (ELEMENT)(v)
#endif

// WIDE is the device's most precise type.
#if HAS_DOUBLE
#define WIDE double
#define WIDE2 double2
#else
#define WIDE float
#define WIDE2 float2
#endif

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
