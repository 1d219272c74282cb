// What all kernels share. Every kernel runs in one dimension, since a GPU allows
// few work-groups in the others. The Go code defines the sizes that it too needs.

#if DOUBLE
#if defined(cl_amd_fp64) && !defined(cl_khr_fp64)
#pragma OPENCL EXTENSION cl_amd_fp64 : enable
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
typedef double real;
typedef double4 real4;
#else
typedef float real;
typedef float4 real4;
#endif

// The parameters that make up an operand, and its element (i, j).
#define OUTPUT(x) __global real *x, long x##_offset, long x##_row, long x##_col
#define INPUT(x) const OUTPUT(x)
#define AT(x, i, j) x[x##_offset + (i) * x##_row + (j) * x##_col]

#define CEIL_DIV(n, d) (((n) + (d) - 1) / (d))
#define GROUP_OF(n) __attribute__((reqd_work_group_size(n, 1, 1)))
