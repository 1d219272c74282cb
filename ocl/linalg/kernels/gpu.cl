// The float product for NVIDIA, by plain multiply-adds: the matrix units would
// round the inputs to TF32.
//
// A packed operand is a row of panels. One holds a tile's rows of a, or columns
// of b, with the elements of each step along the inner dimension side by side.
//
// A work-item keeps ITEM_ROWS×ITEM_COLS results in registers, as squares of 4×4.
// A warp's 32 work-items stand in a grid of 4×8, square beside square, so that
// each of its vector loads from local memory is one access.

#include "tiles.cl"

// pack passes a square through local memory, so that both its loads and its
// stores are of neighbouring addresses.
__kernel GROUP_OF(PACK_GROUP) void pack(INPUT(x), int rows, int cols, __global real *packed, int start, int width, int depth) {
	__local real square[PACK_SIDE][PACK_SIDE + 1];
	uint across = CEIL_DIV(depth, PACK_SIDE), group = get_group_id(0), id = get_local_id(0);
	int top = group / across * PACK_SIDE, left = group % across * PACK_SIDE, fast = id % PACK_SIDE;
	bool by_rows = x_col == 1;
	UNROLL for (int s = 0; s < PACK_SIDE; s += PACK_GROUP / PACK_SIDE) {
		int slow = s + id / PACK_SIDE, i = by_rows ? slow : fast, p = by_rows ? fast : slow;
		square[i][p] = top + i < rows && left + p < cols ? AT(x, top + i, left + p) : 0;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	packed += start + top / width * width * depth + left * width + top % width;
	UNROLL for (int s = 0; s < PACK_SIDE; s += PACK_GROUP / PACK_SIDE) {
		int p = s + id / PACK_SIDE;
		if (left + p < depth) packed[p * width + fast] = square[fast][p];
	}
}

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

// Element e of an array of vectors.
#define ELEMENT(v, e) ((e) % 4 == 0 ? v[(e) / 4].x : (e) % 4 == 1 ? v[(e) / 4].y : (e) % 4 == 2 ? v[(e) / 4].z : v[(e) / 4].w)

__kernel GROUP_OF(GROUP) void multiply(OUTPUT(c), __global const real *packed, int b_start, int m, int n, int depth, BLEND) {
	// Two stages: one is filled while the other is read, which takes one barrier a turn.
	__local real4 stages[2][A_SIZE + B_SIZE];
	int2 corner = tile_corner(m, n);
	if (MISSES_PART(corner.y, corner.x, TILE_ROWS, TILE_COLS)) depth = 0; // PoCL 3 miscompiles a return here
	uint id = get_local_id(0), warp = id / 32, lane = id % 32;
	uint y = warp / (TILE_COLS / WARP_COLS) * (WARP_ROWS / 4) + lane / 16 * 2 + lane % 2;
	uint x = warp % (TILE_COLS / WARP_COLS) * (WARP_COLS / 4) + lane / 2 % 8;
	__global const real4 *a = (__global const real4 *)(packed + corner.y * depth) + id;
	__global const real4 *b = (__global const real4 *)(packed + b_start + corner.x * depth) + id;

	real sum[ITEM_ROWS][ITEM_COLS];
	real4 next[A_SHARE + B_SHARE], u[2][ITEM_ROWS / 4], v[2][ITEM_COLS / 4];
	UNROLL for (int e = 0; e < ITEM_ROWS * ITEM_COLS; e++) sum[e / ITEM_COLS][e % ITEM_COLS] = 0;

	UNROLL for (int s = 0; s < A_SHARE + B_SHARE; s++) stages[0][s * GROUP + id] = s < A_SHARE ? a[s * GROUP] : b[(s - A_SHARE) * GROUP];
	barrier(CLK_LOCAL_MEM_FENCE);
	UNROLL for (int i = 0; i < ITEM_ROWS / 4; i++) u[0][i] = stages[0][y + 4 * i];
	UNROLL for (int j = 0; j < ITEM_COLS / 4; j++) v[0][j] = stages[0][A_SIZE + x + 8 * j];

	int stage = 0;
	for (int left = depth; left > 0; left -= DEPTH) {
		// The last turn loads its own steps again, which saves a branch.
		a += left > DEPTH ? A_SIZE : 0;
		b += left > DEPTH ? B_SIZE : 0;
		UNROLL for (int s = 0; s < A_SHARE + B_SHARE; s++) next[s] = s < A_SHARE ? a[s * GROUP] : b[(s - A_SHARE) * GROUP];
		UNROLL for (int p = 0; p < DEPTH; p++) {
			if (p == DEPTH - 1) {
				stage ^= 1;
				UNROLL for (int s = 0; s < A_SHARE + B_SHARE; s++) stages[stage][s * GROUP + id] = next[s];
				barrier(CLK_LOCAL_MEM_FENCE);
			}
			// The next step's factors load while this step's are multiplied.
			int q = (p + 1) % DEPTH;
			UNROLL for (int i = 0; i < ITEM_ROWS / 4; i++) u[q % 2][i] = stages[stage][q * (TILE_ROWS / 4) + y + 4 * i];
			UNROLL for (int j = 0; j < ITEM_COLS / 4; j++) v[q % 2][j] = stages[stage][A_SIZE + q * (TILE_COLS / 4) + x + 8 * j];
			// Down one column and up the next, so that each multiply-add has a factor in common with the last.
			UNROLL for (int e = 0; e < ITEM_ROWS * ITEM_COLS; e++) {
				int j = e / ITEM_ROWS, i = j % 2 ? ITEM_ROWS - 1 - e % ITEM_ROWS : e % ITEM_ROWS;
				sum[i][j] += ELEMENT(u[p % 2], i) * ELEMENT(v[p % 2], j);
			}
		}
	}

	UNROLL for (int i = 0; i < ITEM_ROWS; i++)
		UNROLL for (int j = 0; j < ITEM_COLS; j += 4) {
			int row = corner.y + 4 * y + i / 4 * 16 + i % 4, col = corner.x + 4 * x + 8 * j;
			real4 results = (real4)(sum[i][j], sum[i][j + 1], sum[i][j + 2], sum[i][j + 3]);
			if (row < m) store4(c + c_offset + row * c_row, row, col, n, results, alpha, beta, below, above);
		}
}
