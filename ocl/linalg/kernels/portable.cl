// Kernels for any device and shape, in OpenCL C 1.0. They read the operands
// where they lie.
//
// The inner dimension may be cut into slices of the given length. Each slice
// then stores an m×n matrix of its own, and add_slices adds those.

#include "common.cl"

#define SIDE (TILE_ROWS / 4)
#define PITCH (TILE_ROWS + 4) // spreads a column over the banks, and keeps vectors aligned

// load_tile copies TILE_ROWS×DEPTH elements of x, transposed, with zeros past
// the edges. Neighbouring work-items read neighbouring addresses.
void load_tile(__local real *tile, __global const real *x, long row_step, long col_step, int rows, int cols) {
	real v[TILE_ROWS * DEPTH / GROUP];
	bool by_rows = col_step == 1;
	// All loads come before the first store, so that their latencies overlap.
#pragma unroll
	for (int s = 0; s < TILE_ROWS * DEPTH / GROUP; s++) {
		uint e = s * GROUP + get_local_id(0);
		int i = by_rows ? e / DEPTH : e % TILE_ROWS, p = by_rows ? e % DEPTH : e / TILE_ROWS;
		v[s] = i < rows && p < cols ? x[i * row_step + p * col_step] : 0;
	}
#pragma unroll
	for (int s = 0; s < TILE_ROWS * DEPTH / GROUP; s++) {
		uint e = s * GROUP + get_local_id(0);
		int i = by_rows ? e / DEPTH : e % TILE_ROWS, p = by_rows ? e % DEPTH : e / TILE_ROWS;
		tile[p * PITCH + i] = v[s];
	}
}

// tiled gives each work-item 4×4 results.
__kernel GROUP_OF(GROUP) void tiled(OUTPUT(c), INPUT(a), INPUT(b), int m, int n, int k, int length, BLEND) {
	__local real4 tile_a[DEPTH * PITCH / 4], tile_b[DEPTH * PITCH / 4];
	uint across = CEIL_DIV(n, TILE_COLS), down = CEIL_DIV(m, TILE_ROWS), group = get_group_id(0);
	int left = group % across * TILE_COLS, top = group / across % down * TILE_ROWS, slice = group / across / down;
	int x = get_local_id(0) % SIDE, y = get_local_id(0) / SIDE;
	int end = MISSES_PART(top, left, TILE_ROWS, TILE_COLS) ? 0 : min(k, (slice + 1) * length);

	real4 sum[4];
	sum[0] = sum[1] = sum[2] = sum[3] = (real4)(0);
	for (int p = slice * length; p < end; p += DEPTH) {
		load_tile((__local real *)tile_a, &AT(a, top, p), a_row, a_col, m - top, end - p);
		load_tile((__local real *)tile_b, &AT(b, p, left), b_col, b_row, n - left, end - p);
		barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
		for (int q = 0; q < DEPTH; q++) {
			real4 u = tile_a[q * PITCH / 4 + y], v = tile_b[q * PITCH / 4 + x];
			sum[0] += u.x * v;
			sum[1] += u.y * v;
			sum[2] += u.z * v;
			sum[3] += u.w * v;
		}
		barrier(CLK_LOCAL_MEM_FENCE);
	}

	c_offset += (long)slice * m * n;
#pragma unroll
	for (int r = 0; r < 4; r++) {
		int i = top + 4 * y + r, j = left + 4 * x;
		if (i < m && j < n) STORE_BLENDED(c, i, j, sum[r].x);
		if (i < m && j + 1 < n) STORE_BLENDED(c, i, j + 1, sum[r].y);
		if (i < m && j + 2 < n) STORE_BLENDED(c, i, j + 2, sum[r].z);
		if (i < m && j + 3 < n) STORE_BLENDED(c, i, j + 3, sum[r].w);
	}
}

// thin is for few columns. Each result is added up by a power of two of lanes.
__kernel GROUP_OF(GROUP) void thin(OUTPUT(c), INPUT(a), INPUT(b), int m, int n, int k, int length, int lanes, BLEND) {
	__local real sums[GROUP];
	int rows = GROUP / lanes, id = get_local_id(0);
	uint down = CEIL_DIV(m, rows), group = get_group_id(0);
	int j = group % n, top = group / n % down * rows, slice = group / n / down;
	// Neighbouring work-items read neighbouring addresses.
	bool by_rows = a_col == 1;
	int lane = by_rows ? id % lanes : id / rows, i = top + (by_rows ? id / lanes : id % rows);
	int end = i < m ? min(k, (slice + 1) * length) : 0;

	real sum = 0;
#pragma unroll 4
	for (int p = slice * length + lane; p < end; p += lanes) sum += AT(a, i, p) * AT(b, p, j);
	sums[id] = sum;
	barrier(CLK_LOCAL_MEM_FENCE);
	if (lane == 0 && i < m) {
		for (int l = 1; l < lanes; l++) sum += sums[id + l * (by_rows ? 1 : rows)];
		c_offset += (long)slice * m * n;
		STORE_BLENDED(c, i, j, sum);
	}
}

// add_slices adds in a fixed order, so that results repeat.
__kernel GROUP_OF(GROUP) void add_slices(OUTPUT(c), __global const real *parts, int m, int n, int slices, BLEND) {
	int e = get_global_id(0);
	if (e >= m * n) return;
	real sum = 0;
#pragma unroll 8
	for (int s = 0; s < slices; s++) sum += parts[s * m * n + e];
	STORE_BLENDED(c, e / n, e % n, sum);
}
