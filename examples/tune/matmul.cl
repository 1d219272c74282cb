__kernel void untiled(__global const float *a, __global const float *b, __global float *c, int n) {
	int col = get_global_id(0), row = get_global_id(1);
	float sum = 0;
	for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
	c[row * n + col] = sum;
}

// A SKIP above 1 makes the kernel faster, and wrong.
#ifndef SKIP
#define SKIP 1
#endif

#define PASTE(a, b) a##b
#define VECTOR(width) PASTE(float, width)

// Each work-item keeps a tile of ROWS by WIDTH results in registers.
__kernel void tiled(__global const float4 *a, __global const VECTOR(WIDTH) *b, __global VECTOR(WIDTH) *c, int n) {
	int col = get_global_id(0), row = get_global_id(1) * ROWS, across = n / WIDTH;
	VECTOR(WIDTH) sum[ROWS];
	#pragma unroll
	for (int r = 0; r < ROWS; r++) sum[r] = 0;
	for (int k = 0; k < n; k += 4 * SKIP) {
		__global const VECTOR(WIDTH) *from = b + k * across + col;
		VECTOR(WIDTH) b0 = from[0], b1 = from[across], b2 = from[2 * across], b3 = from[3 * across];
		#pragma unroll
		for (int r = 0; r < ROWS; r++) {
			float4 x = a[((row + r) * n + k) / 4];
			sum[r] = sum[r] + x.x * b0 + x.y * b1 + x.z * b2 + x.w * b3;
		}
	}
	#pragma unroll
	for (int r = 0; r < ROWS; r++) c[(row + r) * across + col] = sum[r];
}
