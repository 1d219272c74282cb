// The double product for NVIDIA's matrix units, which keep full precision.
//
// The mma instruction multiplies matrices that are spread over a warp's
// registers. Packing has put the factors in the order of the lanes, so a warp
// loads them straight from global memory, STAGES-1 bands ahead. The first-level
// cache does what local memory would, without barriers or its limit of 48 KiB.

#define BAND 4
#include "tiles.cl"

// The values of INSTRUCTION.
#define MMA_IN_C 0
#define MMA_8X8 1
#define MMA_16X8 2

// The warp's share of the tile, in squares of 16×16.
#define DOWN (WARP_ROWS / 16)
#define ACROSS (WARP_COLS / 16)

#if TILE_ROWS % WARP_ROWS || TILE_COLS % WARP_COLS || GROUP != 32 * (TILE_ROWS / WARP_ROWS) * (TILE_COLS / WARP_COLS)
#error the warps must cover the tile exactly
#endif
#if DEPTH % (STAGES * BAND)
#error DEPTH must be a whole number of turns through the stages
#endif

// MMA adds a band's product to 16×8 results. Lane 4g+t gives step t of two rows
// in u, and of column g in b. It holds columns 2t and 2t+1 of its first row in
// c0 and c1, and of its second in c2 and c3.
#if INSTRUCTION == MMA_16X8
#define UNROLL _Pragma("unroll")
#define MMA(c0, c1, c2, c3, u, b)                                                                       \
	asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};" \
	    : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3) : "d"(u.x), "d"(u.y), "d"(b))
#elif INSTRUCTION == MMA_8X8
#define UNROLL _Pragma("unroll")
#define HALF(c0, c1, a, b) \
	asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};" : "+d"(c0), "+d"(c1) : "d"(a), "d"(b))
#define MMA(c0, c1, c2, c3, u, b) \
	HALF(c0, c1, u.x, b);         \
	HALF(c2, c3, u.y, b)
#else
// The same in plain C, for tests. Unrolled, its barriers take PoCL minutes to compile.
#define UNROLL _Pragma("unroll 1")
#define MMA(c0, c1, c2, c3, u, b)                                          \
	lanes[id] = (double4)(u.x, u.y, b, 0);                                 \
	barrier(CLK_LOCAL_MEM_FENCE);                                          \
	for (int t = 0; t < 4; t++) {                                          \
		__local const double4 *first = lanes + 32 * warp + t;              \
		double2 pair = first[lane / 4 * 4].xy;                             \
		double b0 = first[lane % 4 * 8].z, b1 = first[lane % 4 * 8 + 4].z; \
		c0 += pair.x * b0, c1 += pair.x * b1;                              \
		c2 += pair.y * b0, c3 += pair.y * b1;                              \
	}                                                                      \
	barrier(CLK_LOCAL_MEM_FENCE)
#endif

__kernel GROUP_OF(GROUP) void multiply(OUTPUT(c), __global const real *restrict packed, int b_start, int m, int n, int depth, int add) {
#if INSTRUCTION == MMA_IN_C
	__local double4 lanes[GROUP];
#endif
	int2 corner = tile_corner(m, n);
	uint id = get_local_id(0), warp = id / 32, lane = id % 32;
	int top = warp / (TILE_COLS / WARP_COLS) * WARP_ROWS, left = warp % (TILE_COLS / WARP_COLS) * WARP_COLS;
	__global const double2 *a = (__global const double2 *)(packed + corner.y * depth + top * BAND) + lane;
	__global const double2 *b = (__global const double2 *)(packed + b_start + corner.x * depth + left * BAND) + lane;

	// Of a square, lane 4g+t holds columns 4t to 4t+3 of rows 2g and 2g+1: one
	// instruction takes the even columns, and another the odd ones.
	double sum[DOWN][ACROSS][2][4];
	double2 u[STAGES][DOWN], v[STAGES][ACROSS];
	UNROLL for (int e = 0; e < DOWN * ACROSS * 8; e++) sum[e / 8 / ACROSS][e / 8 % ACROSS][e / 4 % 2][e % 4] = 0;

	int bands = depth / BAND;
	UNROLL for (int s = 0; s < STAGES - 1; s++) {
		UNROLL for (int i = 0; i < DOWN; i++) u[s][i] = a[s * 2 * TILE_ROWS + 32 * i];
		UNROLL for (int j = 0; j < ACROSS; j++) v[s][j] = b[s * 2 * TILE_COLS + 32 * j];
	}
	for (int band = 0; band < bands; band += DEPTH / BAND) {
		UNROLL for (int s = 0; s < DEPTH / BAND; s++) {
			// Near the end the last band is loaded again, which saves a branch.
			int ahead = min(band + s + STAGES - 1, bands - 1), into = (s + STAGES - 1) % STAGES;
			UNROLL for (int i = 0; i < DOWN; i++) u[into][i] = a[ahead * 2 * TILE_ROWS + 32 * i];
			UNROLL for (int j = 0; j < ACROSS; j++) v[into][j] = b[ahead * 2 * TILE_COLS + 32 * j];
			UNROLL for (int i = 0; i < DOWN; i++)
				UNROLL for (int j = 0; j < ACROSS; j++) {
					double2 rows = u[s % STAGES][i], cols = v[s % STAGES][j];
					MMA(sum[i][j][0][0], sum[i][j][0][2], sum[i][j][1][0], sum[i][j][1][2], rows, cols.x);
					MMA(sum[i][j][0][1], sum[i][j][0][3], sum[i][j][1][1], sum[i][j][1][3], rows, cols.y);
				}
		}
	}

	UNROLL for (int e = 0; e < DOWN * ACROSS * 2; e++) {
		int i = e / 2 / ACROSS, j = e / 2 % ACROSS, r = e % 2;
		int row = corner.y + top + 16 * i + lane / 4 * 2 + r, col = corner.x + left + 16 * j + lane % 4 * 4;
		double4 results = (double4)(sum[i][j][r][0], sum[i][j][r][1], sum[i][j][r][2], sum[i][j][r][3]);
		if (row < m) store4(c + c_offset + row * c_row + col, n - col, results, add);
	}
}
