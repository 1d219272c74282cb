// What gpu.cl and mma.cl share: packing, the order of tiles, and storing.
//
// A packed operand is a row of panels, each of one tile's rows of a, or columns
// of b. A panel is a row of bands, each of BAND steps along the inner
// dimension. A band holds its rows in pairs, step by step; with a BAND of 1
// that is simply the rows in order.

#include "common.cl"

// pack passes a square through local memory, so that both its loads and its
// stores are of neighbouring addresses.
__kernel GROUP_OF(PACK_GROUP) void pack(INPUT(x), int rows, int cols, __global real *packed, int start, int width, int depth) {
	__local real square[PACK_SIDE][PACK_SIDE + 1];
	uint across = CEIL_DIV(depth, PACK_SIDE), group = get_group_id(0), id = get_local_id(0);
	int top = group / across * PACK_SIDE, left = group % across * PACK_SIDE;
	bool by_rows = x_col == 1;
#pragma unroll
	for (int s = 0; s < PACK_SIDE; s += PACK_GROUP / PACK_SIDE) {
		int slow = s + id / PACK_SIDE, fast = id % PACK_SIDE;
		int i = by_rows ? slow : fast, p = by_rows ? fast : slow;
		square[i][p] = top + i < rows && left + p < cols ? AT(x, top + i, left + p) : 0;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	packed += start + top / width * width * depth + left * width + top % width * BAND;
#pragma unroll
	for (int s = 0; s < PACK_SIDE * PACK_SIDE; s += PACK_GROUP) {
		uint first = (s + id) / (PACK_SIDE * BAND) * BAND, e = (s + id) % (PACK_SIDE * BAND);
		if (left + first < depth) packed[first * width + e] = square[e / (2 * BAND) * 2 + e % 2][first + e / 2 % BAND];
	}
}

#define STRIP 8

// tile_corner returns the first column and row of the group's tile. Tiles go in
// strips of several rows, so that those that run together share panels in the cache.
int2 tile_corner(int m, int n) {
	int down = CEIL_DIV(m, TILE_ROWS), per_strip = STRIP * CEIL_DIV(n, TILE_COLS), group = get_group_id(0);
	int first = group / per_strip * STRIP, height = min(STRIP, down - first), e = group % per_strip;
	return (int2)(e / height * TILE_COLS, (first + e % height) * TILE_ROWS);
}

// store4 stores or adds as many of four adjacent results as there is room for.
void store4(__global real *c, int room, real4 v, bool add) {
	if (room >= 4 && (size_t)c % sizeof(real4) == 0) {
		__global real4 *whole = (__global real4 *)c;
		*whole = add ? *whole + v : v;
		return;
	}
	if (room > 0) c[0] = add ? c[0] + v.x : v.x;
	if (room > 1) c[1] = add ? c[1] + v.y : v.y;
	if (room > 2) c[2] = add ? c[2] + v.z : v.z;
	if (room > 3) c[3] = add ? c[3] + v.w : v.w;
}
