// The float product for NVIDIA, by plain multiply-adds: the matrix units would
// round the inputs to TF32.
//
// A work-item keeps ITEM_ROWS×ITEM_COLS results in registers, as squares of 4×4.
// A warp's 32 work-items stand in a grid of 4×8, square beside square, so that
// each of its vector loads from local memory is one access.

#define BAND 1
#include "tiles.cl"

#define WARP_ROWS (4 * ITEM_ROWS)
#define WARP_COLS (8 * ITEM_COLS)

// The vectors in DEPTH steps of each panel, and a work-item's share of them.
#define A_SIZE (DEPTH * TILE_ROWS / 4)
#define B_SIZE (DEPTH * TILE_COLS / 4)
#define A_SHARE (A_SIZE / GROUP)
#define B_SHARE (B_SIZE / GROUP)

#if TILE_ROWS % WARP_ROWS || TILE_COLS % WARP_COLS || GROUP != 32 * (TILE_ROWS / WARP_ROWS) * (TILE_COLS / WARP_COLS)
#error the warps must cover the tile exactly
#endif
#if A_SIZE % GROUP || B_SIZE % GROUP || DEPTH % 2
#error DEPTH must be even, and its steps must divide among the work-items
#endif

__kernel GROUP_OF(GROUP) void multiply(OUTPUT(c), __global const real *packed, int b_start, int m, int n, int depth, int add) {
	// Two stages: one is filled while the other is read, which takes one barrier a turn.
	__local real4 stages[2][A_SIZE + B_SIZE];
	int2 corner = tile_corner(m, n);
	uint id = get_local_id(0), warp = id / 32, lane = id % 32;
	uint y = warp / (TILE_COLS / WARP_COLS) * (WARP_ROWS / 4) + lane / 16 * 2 + lane % 2;
	uint x = warp % (TILE_COLS / WARP_COLS) * (WARP_COLS / 4) + lane / 2 % 8;
	__global const real4 *a = (__global const real4 *)(packed + corner.y * depth) + id;
	__global const real4 *b = (__global const real4 *)(packed + b_start + corner.x * depth) + id;

	real4 sum[ITEM_ROWS][ITEM_COLS / 4], next[A_SHARE + B_SHARE], u[2][ITEM_ROWS / 4], v[2][ITEM_COLS / 4];
#pragma unroll
	for (int i = 0; i < ITEM_ROWS; i++)
#pragma unroll
		for (int j = 0; j < ITEM_COLS / 4; j++) sum[i][j] = (real4)(0);

#pragma unroll
	for (int s = 0; s < A_SHARE + B_SHARE; s++) stages[0][s * GROUP + id] = s < A_SHARE ? a[s * GROUP] : b[(s - A_SHARE) * GROUP];
	barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
	for (int i = 0; i < ITEM_ROWS / 4; i++) u[0][i] = stages[0][y + 4 * i];
#pragma unroll
	for (int j = 0; j < ITEM_COLS / 4; j++) v[0][j] = stages[0][A_SIZE + x + 8 * j];

	int stage = 0;
	for (int left = depth; left > 0; left -= DEPTH) {
		// The last turn loads its own steps again, which saves a branch.
		a += left > DEPTH ? A_SIZE : 0;
		b += left > DEPTH ? B_SIZE : 0;
#pragma unroll
		for (int s = 0; s < A_SHARE + B_SHARE; s++) next[s] = s < A_SHARE ? a[s * GROUP] : b[(s - A_SHARE) * GROUP];
#pragma unroll
		for (int p = 0; p < DEPTH; p++) {
			if (p == DEPTH - 1) {
				stage ^= 1;
#pragma unroll
				for (int s = 0; s < A_SHARE + B_SHARE; s++) stages[stage][s * GROUP + id] = next[s];
				barrier(CLK_LOCAL_MEM_FENCE);
			}
			// The next step's factors load while this step's are multiplied.
			int q = (p + 1) % DEPTH;
#pragma unroll
			for (int i = 0; i < ITEM_ROWS / 4; i++) u[q % 2][i] = stages[stage][q * (TILE_ROWS / 4) + y + 4 * i];
#pragma unroll
			for (int j = 0; j < ITEM_COLS / 4; j++) v[q % 2][j] = stages[stage][A_SIZE + q * (TILE_COLS / 4) + x + 8 * j];
#pragma unroll
			for (int i = 0; i < ITEM_ROWS / 4; i++)
#pragma unroll
				for (int j = 0; j < ITEM_COLS / 4; j++) {
					sum[4 * i][j] += u[p % 2][i].x * v[p % 2][j];
					sum[4 * i + 1][j] += u[p % 2][i].y * v[p % 2][j];
					sum[4 * i + 2][j] += u[p % 2][i].z * v[p % 2][j];
					sum[4 * i + 3][j] += u[p % 2][i].w * v[p % 2][j];
				}
		}
	}

#pragma unroll
	for (int i = 0; i < ITEM_ROWS; i++)
#pragma unroll
		for (int j = 0; j < ITEM_COLS / 4; j++) {
			int row = corner.y + 4 * y + i / 4 * 16 + i % 4, col = corner.x + 4 * x + 32 * j;
			if (row < m) store4(c + c_offset + row * c_row + col, n - col, sum[i][j], add);
		}
}
