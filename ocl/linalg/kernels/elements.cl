// Kernels that visit a matrix's elements. A group takes a block of TILE_ROWS×TILE_COLS.

#define SIDE (GROUP < 32 ? GROUP : 32)
#define BLOCK_TOP ((int)(get_group_id(0) / CEIL_DIV(n, TILE_COLS) * TILE_ROWS))
#define BLOCK_LEFT ((int)(get_group_id(0) % CEIL_DIV(n, TILE_COLS) * TILE_COLS))

// Loops over the work-item's elements (i, j) in the part of an m×n matrix.
#define EACH_ELEMENT                                                                                                 \
	for (int i = BLOCK_TOP + get_local_id(0) / SIDE, bottom = min(m, BLOCK_TOP + TILE_ROWS); i < bottom; i += GROUP / SIDE) \
		for (int j = max(BLOCK_LEFT, i - below) + get_local_id(0) % SIDE, right = min(min(n, BLOCK_LEFT + TILE_COLS), i + above + 1); j < right; j += SIDE)

__kernel GROUP_OF(GROUP) void fill(OUTPUT(c), int m, int n, PART, real value) {
	EACH_ELEMENT AT(c, i, j) = value;
}

__kernel GROUP_OF(GROUP) void copy(OUTPUT(c), int m, int n, PART, INPUT(a), real factor) {
	EACH_ELEMENT AT(c, i, j) = factor * AT(a, i, j);
}

// The places in a job's findings.
#define NOT_FINITE 0
#define LOST_PIVOT 1

__kernel GROUP_OF(GROUP) void find_not_finite(INPUT(a), int m, int n, PART, __global int *findings) {
	int found = 0;
	EACH_ELEMENT found |= !isfinite(AT(a, i, j));
	if (found) findings[NOT_FINITE] = 1;
}

// Finds a pivot of l·u that is at most `tolerance` of the terms that were subtracted to get it. Unless l's diagonal
// is of ones, it is u's. A work-item takes a pivot.
__kernel GROUP_OF(GROUP) void find_lost_pivot(INPUT(l), INPUT(u), int n, int unit, real tolerance, __global int *findings) {
	int j = get_global_id(0);
	if (j >= n) return;
	real pivot = fabs(AT(u, j, j)), scale = unit ? 1 : 1 / pivot, terms = 0;
	OVERLAP for (int p = 0; p < j; p++) terms += fabs(AT(l, j, p) * scale * AT(u, p, j));
	if (!(pivot > tolerance * terms)) findings[LOST_PIVOT] = 1;
}

// Swaps row i with row pivots[i], for count rows from `first` in a direction. That is in n columns, which have a gap
// from column `skip`. A work-item takes SWAP_COLS of them.
__kernel GROUP_OF(GROUP) void swap_rows(OUTPUT(a), int m, int n, int skip, int gap, __global const int *pivots, int first, int count, int direction) {
	int left = get_global_id(0) * SWAP_COLS, right = min(n, left + SWAP_COLS);
	for (int s = 0, i = first; s < count; s++, i += direction) {
		int other = pivots[i];
		if (other < 0 || other >= m) continue; // some drivers run this although the kernel that was to set it has failed
		for (int c = left; c < right && other != i; c++) {
			int j = c < skip ? c : c + gap;
			real own = AT(a, i, j);
			AT(a, i, j) = AT(a, other, j);
			AT(a, other, j) = own;
		}
	}
}

// Writes out the vectors of the reflectors that lie under a's diagonal. One whose tau is 0 does nothing, and becomes zeros.
__kernel GROUP_OF(GROUP) void unpack_reflectors(OUTPUT(v), int m, int n, PART, INPUT(a), __global const real *tau, int first) {
	EACH_ELEMENT AT(v, i, j) = i < j || tau[first + j] == 0 ? 0 : i == j ? 1 : AT(a, i, j);
}

// Puts the taus' inverses on the diagonal, which is the part.
__kernel GROUP_OF(GROUP) void invert_taus(OUTPUT(s), int m, int n, PART, __global const real *tau, int first) {
	EACH_ELEMENT AT(s, i, j) = tau[first + j] == 0 ? 1 : 1 / tau[first + j];
}
