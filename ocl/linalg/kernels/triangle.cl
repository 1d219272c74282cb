// Kernels for triangles of up to LEAF rows. They divide by the diagonal and invert nothing, so they are as stable as
// plain substitution.

// A work-item takes LANES columns at once. With one, its loops unroll so that the column stays in registers.
#if LANES == 1
typedef real lanes;
#define LOAD_LANES(p) (*(p))
#define STORE_LANES(p, v) *(p) = (v)
#define UNROLL_LEAF UNROLL
#else
#pragma clang diagnostic ignored "-Wpsabi" // it warns of vectors that are wider than the processor's
typedef JOIN(REAL, LANES) lanes;
#define LOAD_LANES(p) JOIN(vload, LANES)(0, p)
#define STORE_LANES(p, v) JOIN(vstore, LANES)(v, 0, p)
#define UNROLL_LEAF _Pragma("unroll 1")
#endif

// Multiplies b, of m×n, by the lower triangle t or by its inverse. A work-item takes LEAF_COLS columns.
__kernel GROUP_OF(GROUP) void apply_triangle(OUTPUT(b), int m, int n, INPUT(t), int unit, int inverse) {
	__local real lower[LEAF][LEAF];
	for (int e = get_local_id(0); e < LEAF * LEAF; e += GROUP) {
		int i = e / LEAF, p = e % LEAF;
		lower[i][p] = i < m && p <= i - unit ? AT(t, i, p) : i == p;
	}
	SYNC();

	for (int left = get_global_id(0) * LEAF_COLS, end = min(n, left + LEAF_COLS); left < end; left += LANES) {
		real x[LEAF][LANES];
		UNROLL_LEAF for (int i = 0; i < LEAF; i++)
			for (int l = 0; l < LANES; l++) x[i][l] = i < m && left + l < n ? AT(b, i, left + l) : 0;

		if (inverse) {
			UNROLL_LEAF for (int i = 0; i < LEAF; i++) {
				if (i >= m) continue;
				lanes rest = LOAD_LANES(x[i]);
				UNROLL_LEAF for (int p = 0; p < i; p++) rest -= lower[i][p] * LOAD_LANES(x[p]);
				STORE_LANES(x[i], unit ? rest : rest / lower[i][i]);
			}
		} else {
			UNROLL_LEAF for (int i = LEAF - 1; i >= 0; i--) {
				lanes sum = lower[i][i] * LOAD_LANES(x[i]);
				UNROLL_LEAF for (int p = 0; p < i; p++) sum += lower[i][p] * LOAD_LANES(x[p]);
				STORE_LANES(x[i], sum);
			}
		}

		UNROLL_LEAF for (int i = 0; i < LEAF; i++)
			for (int l = 0; l < LANES; l++)
				if (i < m && left + l < n) AT(b, i, left + l) = x[i][l];
	}
}

// Turns a's upper triangle into u, where a = uᵀ·u. A pivot that isn't positive leaves a NaN or a zero on the
// diagonal. One group runs this.
__kernel GROUP_OF(GROUP) void cholesky(OUTPUT(a), int n) {
	__local real u[LEAF][LEAF];
	int id = get_local_id(0);
	for (int e = id; e < LEAF * LEAF; e += GROUP) {
		int i = e / LEAF, j = e % LEAF;
		u[i][j] = i <= j && j < n ? AT(a, i, j) : 0;
	}
	for (int i = 0; i < n; i++) {
		SYNC();
		for (int j = i + id; j < n; j += GROUP) {
			real rest = u[i][j];
			for (int p = 0; p < i; p++) rest -= u[p][i] * u[p][j];
			u[i][j] = rest;
		}
		SYNC();
		real root = sqrt(u[i][i]);
		for (int j = i + id; j < n; j += GROUP) {
			if (j > i) u[i][j] /= root;
			AT(a, i, j) = j > i ? u[i][j] : root;
		}
	}
}
