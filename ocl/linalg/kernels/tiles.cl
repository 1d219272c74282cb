// What gpu.cl and mma.cl share: the order of tiles, and storing.

#include "common.cl"

#define STRIP 8

// tile_corner returns the first column and row of the group's tile. Tiles go in
// strips of several rows, so that those that run together share panels in the cache.
int2 tile_corner(int m, int n) {
	int down = CEIL_DIV(m, TILE_ROWS), per_strip = STRIP * CEIL_DIV(n, TILE_COLS), group = get_group_id(0);
	int first = group / per_strip * STRIP, height = min(STRIP, down - first), e = group % per_strip;
	return (int2)(e / height * TILE_COLS, (first + e % height) * TILE_ROWS);
}

// store4 stores those of four adjacent results, from (i, j), that lie in the part and in c's n columns.
void store4(__global real *row, int i, int j, int n, real4 v, BLEND) {
	int from = i - j > below ? i - j - below : 0, to = min(n - 1, i + above) - j + 1;
	__global real *c = row + j;
	if (from == 0 && to >= 4 && (size_t)c % sizeof(real4) == 0) {
		__global real4 *whole = (__global real4 *)c;
		*whole = BLENDED(*whole, v);
		return;
	}
	if (from <= 0 && to > 0) c[0] = BLENDED(c[0], v.x);
	if (from <= 1 && to > 1) c[1] = BLENDED(c[1], v.y);
	if (from <= 2 && to > 2) c[2] = BLENDED(c[2], v.z);
	if (from <= 3 && to > 3) c[3] = BLENDED(c[3], v.w);
}
