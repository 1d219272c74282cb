// What all kernels share. Every kernel runs in one dimension, since a GPU allows
// few work-groups in the others. The Go code defines the sizes that it too needs.

#if DOUBLE
#if defined(cl_amd_fp64) && !defined(cl_khr_fp64)
#pragma OPENCL EXTENSION cl_amd_fp64 : enable
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define REAL double
#else
#define REAL float
#endif

// The parameters that make up an operand, and its element (i, j).
#define OUTPUT(x) __global real *x, long x##_offset, long x##_row, long x##_col
#define INPUT(x) const OUTPUT(x)
#define AT(x, i, j) x[x##_offset + (i) * x##_row + (j) * x##_col]

// The part of a matrix that counts: this many diagonals below the main one, and above it.
#define PART int below, int above
#define IN_PART(i, j) ((i) - (j) <= below && (j) - (i) <= above)
#define MISSES_PART(top, left, rows, cols) ((top) - (left) - ((cols) - 1) > below || (left) - (top) - ((rows) - 1) > above)

// How a product is stored in a part. With a beta of 0, what was there isn't read.
#define BLEND real alpha, real beta, PART
#define BLENDED(old, sum) (beta != 0 ? alpha * (sum) + beta * (old) : alpha * (sum))
#define STORE_BLENDED(c, i, j, sum) \
	if (IN_PART(i, j)) AT(c, i, j) = BLENDED(AT(c, i, j), sum)

#define UNROLL _Pragma("unroll")
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define CEIL_DIV(n, d) (((n) + (d) - 1) / (d))
#define GROUP_OF(n) __attribute__((reqd_work_group_size(n, 1, 1)))

typedef REAL real;
typedef JOIN(REAL, 4) real4;
