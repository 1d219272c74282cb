// Kernels for CPUs. A work-item is a thread's task: it is alone in its group,
// and uses vectors of WIDTH elements itself.
//
// A packed operand is a row of panels. One holds a few rows of a, or columns of
// b, with the elements of each step along the inner dimension side by side.

#include "common.cl"

typedef JOIN(REAL, WIDTH) vec;
#define LOAD(p) JOIN(vload, WIDTH)(0, p)
#define STORE(p, v) JOIN(vstore, WIDTH)(v, 0, p)
#define INLINE static inline __attribute__((always_inline))

#define PANEL_COLS (2 * WIDTH)
#define BLOCK_DEPTH 256
#define THIN_DEPTH 2048

// gather copies width elements. All loads come first, so that the compiler may
// use vectors without restrict, which Oclgrind can't inline.
INLINE void gather(__global real *to, __global const real *from, long step, const int width) {
	real v[PANEL_ROWS > PANEL_COLS ? PANEL_ROWS : PANEL_COLS];
#pragma unroll
	for (int r = 0; r < width; r++) v[r] = from[r * step];
#pragma unroll
	for (int r = 0; r < width; r++) to[r] = v[r];
}

// pack_block packs rows×steps elements. width is a constant, so that its loops unroll.
INLINE void pack_block(__global real *to, __global const real *x, long row_step, long col_step,
                       int rows, int steps, const int width, int depth) {
	int whole = rows / width * width;
	// Either way, x is read in the order of its addresses.
	if (row_step == 1) {
		for (int p = 0; p < steps; p++)
			for (int i = 0; i < whole; i += width) gather(to + i * depth + p * width, x + p * col_step + i, 1, width);
	} else {
		for (int i = 0; i < whole; i += width)
			for (int p = 0; p < steps; p++) gather(to + i * depth + p * width, x + i * row_step + p, row_step, width);
	}
	for (int p = 0; p < steps && whole < rows; p++)
		for (int r = 0; r < width; r++)
			to[whole * depth + p * width + r] = whole + r < rows ? x[(whole + r) * row_step + p * col_step] : 0;
}

__kernel GROUP_OF(1) void pack(INPUT(x), int rows, int cols, __global real *packed, int start, int width, int depth) {
	int across = CEIL_DIV(depth, PACK_DEPTH), id = get_global_id(0);
	int top = id / across * PACK_PANELS * width, p = id % across * PACK_DEPTH;
	int height = min(PACK_PANELS * width, rows - top), steps = min(PACK_DEPTH, cols - p);
	__global real *to = packed + start + top * depth + p * width;
	if (width == PANEL_ROWS)
		pack_block(to, &AT(x, top, p), x_row, x_col, height, steps, PANEL_ROWS, depth);
	else
		pack_block(to, &AT(x, top, p), x_row, x_col, height, steps, PANEL_COLS, depth);
}

// multiply_panels computes PANEL_ROWS×PANEL_COLS results in registers, and
// stores those within rows×cols and the part.
INLINE void multiply_panels(__global real *c, long c_row, __global const real *a, __global const vec *b,
                            int rows, int cols, int steps, BLEND) {
	vec sum[PANEL_ROWS][2];
#pragma unroll
	for (int r = 0; r < PANEL_ROWS; r++) sum[r][0] = sum[r][1] = (vec)(0);
#pragma unroll 2 // with more, PoCL 7 runs out of registers
	for (int p = 0; p < steps; p++, a += PANEL_ROWS, b += 2) {
		vec left = b[0], right = b[1];
#pragma unroll
		for (int r = 0; r < PANEL_ROWS; r++) {
			sum[r][0] += a[r] * left;
			sum[r][1] += a[r] * right;
		}
	}

	if (rows >= PANEL_ROWS && cols >= PANEL_COLS && below >= PANEL_ROWS - 1 && above >= PANEL_COLS - 1) {
#pragma unroll
		for (int r = 0; r < PANEL_ROWS; r++, c += c_row) {
			STORE(c, BLENDED(LOAD(c), sum[r][0]));
			STORE(c + WIDTH, BLENDED(LOAD(c + WIDTH), sum[r][1]));
		}
		return;
	}
	// Indexing sum by a variable would move it out of the registers.
	real edge[PANEL_ROWS][PANEL_COLS];
#pragma unroll
	for (int r = 0; r < PANEL_ROWS; r++) {
		STORE(edge[r], sum[r][0]);
		STORE(edge[r] + WIDTH, sum[r][1]);
	}
	for (int r = 0; r < min(rows, PANEL_ROWS); r++, c += c_row)
		for (int j = 0; j < min(cols, PANEL_COLS); j++)
			if (IN_PART(r, j)) c[j] = BLENDED(c[j], edge[r][j]);
}

// multiply computes a tile. BLOCK_DEPTH steps of a panel of b stay in the
// first-level cache, while the tile's panels of a pass by from the second.
__kernel GROUP_OF(1) void multiply(OUTPUT(c), __global const real *packed, int b_start, int m, int n, int depth, BLEND) {
	int down = CEIL_DIV(m, TILE_ROWS), id = get_global_id(0);
	int top = id % down * TILE_ROWS, left = id / down * TILE_COLS;
	int bottom = min(m, top + TILE_ROWS), right = min(n, left + TILE_COLS);
	for (int p = 0; p < depth; p += BLOCK_DEPTH)
		for (int j = left; j < right; j += PANEL_COLS)
			for (int i = top; i < bottom; i += PANEL_ROWS)
				if (!MISSES_PART(i, j, PANEL_ROWS, PANEL_COLS))
					multiply_panels(c + c_offset + i * c_row + j, c_row, packed + i * depth + p * PANEL_ROWS,
					                (__global const vec *)(packed + b_start + j * depth + p * PANEL_COLS),
					                m - i, n - j, min(BLOCK_DEPTH, depth - p), alpha, p > 0 ? 1 : beta, below - i + j, above + i - j);
}

// dot_row returns the product of k adjacent elements of x and y.
INLINE real dot_row(__global const real *x, const real *y, int k) {
	real total = 0;
	int p = 0;
	if (k >= 2 * WIDTH) {
		vec even = (vec)(0), odd = (vec)(0);
		for (; p + 2 * WIDTH <= k; p += 2 * WIDTH) {
			even += LOAD(x + p) * LOAD(y + p);
			odd += LOAD(x + p + WIDTH) * LOAD(y + p + WIDTH);
		}
		real lanes[WIDTH];
		STORE(lanes, even + odd);
		for (int l = 0; l < WIDTH; l++) total += lanes[l];
	}
	for (; p < k; p++) total += x[p] * y[p];
	return total;
}

// add_column adds a multiple of adjacent elements of x to sum.
INLINE void add_column(real *sum, __global const real *x, real factor, int rows) {
	int i = 0;
	for (; i + WIDTH <= rows; i += WIDTH) STORE(sum + i, LOAD(sum + i) + LOAD(x + i) * factor);
	for (; i < rows; i++) sum[i] += x[i] * factor;
}

// thin is for few columns, where packing would take longer than the product.
// A work-item computes THIN_ROWS results of one column.
__kernel GROUP_OF(1) void thin(OUTPUT(c), INPUT(a), INPUT(b), int m, int n, int k, BLEND) {
	int id = get_global_id(0), j = id % n, top = id / n * THIN_ROWS, rows = min(THIN_ROWS, m - top);
	real sum[THIN_ROWS], column[THIN_DEPTH];
	for (int i = 0; i < rows; i++) sum[i] = 0;
	for (int first = 0; first < k; first += THIN_DEPTH) {
		int steps = min(THIN_DEPTH, k - first);
		for (int p = 0; p < steps; p++) column[p] = AT(b, first + p, j);
		// Either way, a is read in the order of its addresses.
		if (a_col == 1)
			for (int i = 0; i < rows; i++) sum[i] += dot_row(&AT(a, top + i, first), column, steps);
		else
			for (int p = 0; p < steps; p++) add_column(sum, &AT(a, top, first + p), column[p], rows);
	}
	for (int i = 0; i < rows; i++) STORE_BLENDED(c, top + i, j, sum[i]);
}
