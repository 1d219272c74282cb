// The double product for NVIDIA's matrix units, which keep full precision. It reads the operands where they lie.
//
// The mma instruction multiplies matrices that are spread over a warp's registers. The factors come through STAGES
// stages of local memory, each with DEPTH steps along the inner dimension, which copies fill in the background.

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
#if DEPTH != 8
#error a stage is two bands of four steps
#endif

// MMA adds a band's product to 16×8 results. Lane 4g+t gives step t of two rows
// in u, and of column g in b. It holds columns 2t and 2t+1 of its first row in
// c0 and c1, and of its second in c2 and c3.
#if INSTRUCTION == MMA_16X8
#define MMA(c0, c1, c2, c3, u, b)                                                                       \
	asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};" \
	    : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3) : "d"(u.x), "d"(u.y), "d"(b))
#elif INSTRUCTION == MMA_8X8
#define HALF(c0, c1, a, b) \
	asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};" : "+d"(c0), "+d"(c1) : "d"(a), "d"(b))
#define MMA(c0, c1, c2, c3, u, b) \
	HALF(c0, c1, u.x, b);         \
	HALF(c2, c3, u.y, b)
#else
// The same in plain C, for tests. Unrolled, its barriers take PoCL minutes to compile.
#undef UNROLL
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

// COPY begins to copy an element to local memory, or a zero if it doesn't exist. END_STAGE closes a batch of copies,
// and AWAIT waits for all but the last n batches.
#if INSTRUCTION == MMA_IN_C
#define COPY(to, from, exists) *(to) = (exists) ? *(from) : 0
#define END_STAGE()
#define AWAIT(n)
#else
#define COPY(to, from, exists) \
	__asm__ volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" :: "r"((uint)(size_t)(to)), "l"(from), "r"((exists) ? 8 : 0) : "memory")
#define END_STAGE() __asm__ volatile("cp.async.commit_group;" ::: "memory")
#define AWAIT(n) __asm__ volatile("cp.async.wait_group %0;" :: "n"(n) : "memory")
#endif

// A stage holds a's rows step by step, and then b's columns. They are shuffled so that a warp's accesses, along the
// rows or along the steps, fall in different banks.
#define SLOT(step, row, rows) ((step) * (rows) + ((row) ^ ((step) % 4 * 4 + (step) / 4 * 2)))
#define B_START (DEPTH * TILE_ROWS)
#define STAGE (DEPTH * (TILE_ROWS + TILE_COLS))

// The group copies this many rows at once.
#define AT_ONCE (GROUP / DEPTH)

// A work-item's share in the copying of one operand: one step of every AT_ONCE-th row.
typedef struct {
	__global const double *next;
	long row_jump, stage_jump;
	int rows_left, steps_left;
	uint slot;
} share;

// share_of deals the elements out so that neighbouring work-items read neighbouring addresses.
static inline share share_of(__global const double *x, long row_step, long col_step, int rows, int steps, uint start, uint tile_rows) {
	uint id = get_local_id(0);
	int step = col_step == 1 ? id % DEPTH : id / AT_ONCE;
	int row = col_step == 1 ? id / DEPTH : id % AT_ONCE;
	share s = {x + row * row_step + step * col_step, AT_ONCE * row_step, DEPTH * col_step, rows - row, steps - step, start + SLOT(step, row, tile_rows)};
	return s;
}

#define COPY_SHARE(stage, s, tile_rows)                                                                     \
	UNROLL for (int r = 0; r < (tile_rows) / AT_ONCE; r++)                                                  \
		COPY((__local double *)stages[stage] + s.slot + r * AT_ONCE, s.next + r * s.row_jump, r * AT_ONCE < s.rows_left && s.steps_left > 0); \
	s.next += s.stage_jump, s.steps_left -= DEPTH

#define FILL(stage)                        \
	COPY_SHARE(stage, a_share, TILE_ROWS); \
	COPY_SHARE(stage, b_share, TILE_COLS); \
	END_STAGE()

// Loads the lane's factors of one of a stage's two bands. In the second, the shuffle has swapped neighbouring pairs.
#define LOAD_BAND(stage, band)                                                                                  \
	UNROLL for (int i = 0; i < DOWN; i++) u[band][i] = stages[stage][(a_pair ^ (band)) + (band) * 2 * TILE_ROWS + 8 * i]; \
	UNROLL for (int j = 0; j < ACROSS; j++) v[band][j] = stages[stage][(b_pair ^ (band)) + (band) * 2 * TILE_COLS + 8 * j]

__kernel GROUP_OF(GROUP) void multiply(OUTPUT(c), INPUT(a), INPUT(b), int m, int n, int k, BLEND) {
#if INSTRUCTION == MMA_IN_C
	__local double4 lanes[GROUP];
#endif
	__local double2 stages[STAGES][STAGE / 2];
	int2 corner = tile_corner(m, n);
	if (MISSES_PART(corner.y, corner.x, TILE_ROWS, TILE_COLS)) k = 0;
	uint id = get_local_id(0), warp = id / 32, lane = id % 32;
	int top = warp / (TILE_COLS / WARP_COLS) * WARP_ROWS, left = warp % (TILE_COLS / WARP_COLS) * WARP_COLS;
	share a_share = share_of(&AT(a, corner.y, 0), a_row, a_col, m - corner.y, k, 0, TILE_ROWS);
	share b_share = share_of(&AT(b, 0, corner.x), b_col, b_row, n - corner.x, k, B_START, TILE_COLS);
	uint a_pair = SLOT(lane % 4, top + lane / 4 * 2, TILE_ROWS) / 2, b_pair = (B_START + SLOT(lane % 4, left + lane / 4 * 2, TILE_COLS)) / 2;

	// Of a square, lane 4g+t holds columns 4t to 4t+3 of rows 2g and 2g+1: one
	// instruction takes the even columns, and another the odd ones.
	double sum[DOWN][ACROSS][2][4];
	double2 u[2][DOWN], v[2][ACROSS];
	UNROLL for (int e = 0; e < DOWN * ACROSS * 8; e++) sum[e / 8 / ACROSS][e / 8 % ACROSS][e / 4 % 2][e % 4] = 0;

	UNROLL for (int s = 0; s < STAGES; s++) {
		FILL(s);
	}
	AWAIT(STAGES - 1);
	barrier(CLK_LOCAL_MEM_FENCE);
	LOAD_BAND(0, 0);
	for (int done = 0; done < k; done += STAGES * DEPTH)
		UNROLL for (int stage = 0; stage < STAGES; stage++)
			UNROLL for (int band = 0; band < 2; band++) {
				// The next band's factors load while this one's are multiplied.
				if (band == 0) {
					LOAD_BAND(stage, 1);
				} else {
					AWAIT(STAGES - 2);
					barrier(CLK_LOCAL_MEM_FENCE);
					LOAD_BAND((stage + 1) % STAGES, 0);
					FILL(stage);
				}
				UNROLL for (int i = 0; i < DOWN; i++)
					UNROLL for (int j = 0; j < ACROSS; j++) {
						MMA(sum[i][j][0][0], sum[i][j][0][2], sum[i][j][1][0], sum[i][j][1][2], u[band][i], v[band][j].x);
						MMA(sum[i][j][0][1], sum[i][j][0][3], sum[i][j][1][1], sum[i][j][1][3], u[band][i], v[band][j].y);
					}
			}
	AWAIT(0);

	UNROLL for (int e = 0; e < DOWN * ACROSS * 2; e++) {
		int i = e / 2 / ACROSS, j = e / 2 % ACROSS, r = e % 2;
		int row = corner.y + top + 16 * i + lane / 4 * 2 + r, col = corner.x + left + 16 * j + lane % 4 * 4;
		double4 results = (double4)(sum[i][j][r][0], sum[i][j][r][1], sum[i][j][r][2], sum[i][j][r][3]);
		if (row < m) store4(c + c_offset + row * c_row, row, col, n, results, alpha, beta, below, above);
	}
}
