// Kernels that factorize a panel: m rows of up to PANEL columns. One group of PANEL_GROUP runs each. It works on a copy
// that lies column by column, so that neighbouring work-items touch neighbouring addresses.

// The largest power of two whose inverse is a normal number too.
#define MAX_EXPONENT (DOUBLE ? 1022 : 126)

#define COLUMN(j) (work + (j) * pitch)
#define INLINE static inline __attribute__((always_inline))

// Loops over the work-item's share of the rows from `first`, if `count` work-items share them.
#define ROWS_FROM(first, id, count) for (int i = (first) + (id); i < m; i += (count))

INLINE void copy_panel(OUTPUT(a), int m, int n, __global real *work, long pitch, bool back) {
	SYNC();
	// A run of work-items takes a row.
	int id = get_local_id(0), run = PANEL_GROUP < 4 ? PANEL_GROUP : 4;
	ROWS_FROM(0, id / run, PANEL_GROUP / run)
		for (int j = id % run; j < n; j += run) {
			if (back) {
				AT(a, i, j) = COLUMN(j)[i];
			} else {
				COLUMN(j)[i] = AT(a, i, j);
			}
		}
	SYNC();
}

// Returns the row of the group's largest size, and of equal ones the first.
INLINE int row_of_largest(real size, int row, __local real *sizes, __local int *rows) {
	int id = get_local_id(0);
	sizes[id] = size, rows[id] = row;
	SYNC();
	for (int rest = PANEL_GROUP / 2; rest > 0; rest /= 2) {
		if (id < rest && (sizes[id + rest] > size || (sizes[id + rest] == size && rows[id + rest] < row))) {
			sizes[id] = size = sizes[id + rest];
			rows[id] = row = rows[id + rest];
		}
		SYNC();
	}
	return rows[0];
}

// LU with partial pivoting, for m ≥ n. The panel's top row is row `first` of the matrix that the pivots count in.
// Each turn completes a column of l and a row of u, so it stores only those.
__kernel GROUP_OF(PANEL_GROUP) void lu_panel(OUTPUT(a), int m, int n, __global real *work, long pitch, __global int *pivots, int first) {
	__local real sizes[PANEL_GROUP], u[PANEL][PANEL], pivot_row[PANEL];
	__local int rows[PANEL_GROUP];
	int id = get_local_id(0);
	copy_panel(a, a_offset, a_row, a_col, m, n, work, pitch, false);
	for (int j = 0; j < n; j++) {
		real largest = -1;
		int row = j;
		ROWS_FROM(j, id, PANEL_GROUP) {
			real rest = COLUMN(j)[i];
			OVERLAP for (int p = 0; p < j; p++) rest -= COLUMN(p)[i] * u[p][j];
			COLUMN(j)[i] = rest;
			if (fabs(rest) > largest) largest = fabs(rest), row = i;
		}
		row = row_of_largest(largest, row, sizes, rows);
		if (id == 0) pivots[first + j] = first + row;

		for (int c = id; c < n; c += PANEL_GROUP) {
			pivot_row[c] = COLUMN(c)[row];
			COLUMN(c)[row] = COLUMN(c)[j];
		}
		SYNC();
		for (int c = id; c < n; c += PANEL_GROUP) {
			real rest = pivot_row[c];
			for (int p = 0; p < j && c > j; p++) rest -= pivot_row[p] * u[p][c];
			COLUMN(c)[j] = u[j][c] = rest;
		}
		real pivot = pivot_row[j];
		if (pivot != 0) ROWS_FROM(j + 1, id, PANEL_GROUP) COLUMN(j)[i] /= pivot;
		SYNC();
	}
	copy_panel(a, a_offset, a_row, a_col, m, n, work, pitch, true);
}

// In qr_panel a team of work-items takes each column.
#define TEAMS (PANEL_GROUP < PANEL ? PANEL_GROUP : PANEL)
#define TEAM (PANEL_GROUP / TEAMS)

// Returns the product of two columns from row `first`, to each work-item of a team.
INLINE real team_dot(__global const real *x, __global const real *y, int first, int m, __local real *sums) {
	int id = get_local_id(0);
	real total = 0;
	for (int start = first; start < m; start += 256 * TEAM) { // in runs, which lose fewer digits
		real sum = 0;
		OVERLAP for (int i = start + id % TEAM; i < min(m, start + 256 * TEAM); i += TEAM) sum += x[i] * y[i];
		total += sum;
	}
	SYNC();
	sums[id] = total;
	SYNC();
	total = 0;
	for (int other = 0; other < TEAM; other++) total += sums[id / TEAM * TEAM + other];
	return total;
}

// Householder QR, for m ≥ n, with LAPACK's signs. Column j's tau goes to tau[first + j].
__kernel GROUP_OF(PANEL_GROUP) void qr_panel(OUTPUT(a), int m, int n, __global real *work, long pitch, __global real *tau, int first) {
	__local real sizes[PANEL_GROUP], dots[PANEL], top_row[PANEL];
	__local int rows[PANEL_GROUP];
	int id = get_local_id(0), team = id / TEAM;
	copy_panel(a, a_offset, a_row, a_col, m, n, work, pitch, false);
	for (int j = 0; j < n; j++) {
		__global real *x = COLUMN(j);
		for (int c = j + id; c < n; c += PANEL_GROUP) top_row[c] = COLUMN(c)[j];
		real largest = 0;
		ROWS_FROM(j + 1, id, PANEL_GROUP) largest = fabs(x[i]) > largest ? fabs(x[i]) : largest;
		row_of_largest(largest, 0, sizes, rows);
		bool reflects = sizes[0] > 0; // otherwise the column has its zeros already

		// The column is scaled by a power of two, so that its squares neither overflow nor vanish.
		int exponent = reflects ? clamp(ilogb(fmax(sizes[0], fabs(top_row[j]))), -MAX_EXPONENT, MAX_EXPONENT) : 0;
		real scale = ldexp((real)1, -exponent), alpha = top_row[j] * scale;
		ROWS_FROM(j + 1, id, PANEL_GROUP) x[i] *= scale;
		SYNC();
		for (int start = j; start < n; start += TEAMS) {
			int c = min(start + team, n - 1);
			real dot = team_dot(x, COLUMN(c), start + team < n ? j + 1 : m, m, sizes);
			if (start + team < n && id % TEAM == 0) dots[c] = dot;
		}
		SYNC();

		// The reflector is 1 - t·v·vᵀ, where v is 1 and then the rest of the column over alpha - beta.
		real beta = -copysign(sqrt(alpha * alpha + dots[j]), alpha);
		real t = reflects ? (beta - alpha) / beta : 0, to_v = reflects ? 1 / (alpha - beta) : 1;
		ROWS_FROM(j + 1, id, PANEL_GROUP) x[i] *= to_v;
		if (id == 0) {
			tau[first + j] = t;
			if (reflects) x[j] = beta / scale;
		}
		SYNC();
		for (int c = j + 1 + team; c < n && reflects; c += TEAMS) {
			real w = t * (top_row[c] + dots[c] * to_v);
			__global real *y = COLUMN(c);
			if (id % TEAM == 0) y[j] -= w;
			OVERLAP ROWS_FROM(j + 1, id % TEAM, TEAM) y[i] -= w * x[i];
		}
		SYNC();
	}
	copy_panel(a, a_offset, a_row, a_col, m, n, work, pitch, true);
}
