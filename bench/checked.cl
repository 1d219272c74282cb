// The kernels on which checked mode is timed. Each takes (a, b, index, out, n), whatever it uses of them.
#define PARAMS __global const float *a, __global const float *b, __global const int *index, __global float *out, int n
#define TILE 16
#define GROUP 256

__kernel void vecmul(PARAMS) {
	size_t i = get_global_id(0);
	out[i] = a[i] * b[i];
}

// a and out are n by n.
__kernel void stencil(PARAMS) {
	int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
	if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
		out[i] = a[i - n] + a[i - 1] + a[i + 1] + a[i + n] - 4 * a[i];
}

// a, b and out are n by n.
__kernel void product(PARAMS) {
	__local float left[TILE][TILE], right[TILE][TILE];
	int x = get_global_id(0), y = get_global_id(1), i = get_local_id(0), j = get_local_id(1);
	float sum = 0;
	for (int first = 0; first < n; first += TILE) {
		left[j][i] = a[y * n + first + i];
		right[j][i] = b[(first + j) * n + x];
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int k = 0; k < TILE; k++)
			sum += left[j][k] * right[k][i];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	out[y * n + x] = sum;
}

// A matrix in compressed rows times b. a has its values, and index the n + 1 starts of its rows and then its columns.
__kernel void sparse(PARAMS) {
	int row = get_global_id(0), end = index[row + 1];
	float sum = 0;
	for (int i = index[row]; i < end; i++)
		sum += a[i] * b[index[n + 1 + i]];
	out[row] = sum;
}

__kernel void histogram(__global const float *a, __global const float *b, __global const int *index, __global int *out, int n) {
	atomic_inc(&out[index[get_global_id(0)]]);
}

// Each group sums its part of a.
__kernel void reduction(PARAMS) {
	__local float sums[GROUP];
	int i = get_local_id(0);
	sums[i] = a[get_global_id(0)];
	for (int half_of = GROUP / 2; half_of > 0; half_of /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (i < half_of) sums[i] += sums[i + half_of];
	}
	if (i == 0) out[get_group_id(0)] = sums[0];
}
