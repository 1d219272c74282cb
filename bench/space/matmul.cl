// c = a·b for square matrices whose size n is a multiple of each tile's. A group of GX by GY work-items stages DEPTH
// terms at a time in local memory, whose rows have PAD spare elements. Each work-item computes ROWS by COLS results.
#define TALL (GY * ROWS)
#define WIDE (GX * COLS)

__kernel __attribute__((reqd_work_group_size(GX, GY, 1)))
void matmul(__global const float *a, __global const float *b, __global float *c, int n) {
	__local float left[DEPTH][TALL + PAD], right[DEPTH][WIDE + PAD];
	int x = get_local_id(0), y = get_local_id(1), top = get_group_id(1) * TALL, start = get_group_id(0) * WIDE;
	float sum[ROWS][COLS] = {{0}};
	for (int done = 0; done < n; done += DEPTH) {
		for (int e = y * GX + x; e < DEPTH * TALL; e += GX * GY) left[e % DEPTH][e / DEPTH] = a[(top + e / DEPTH) * n + done + e % DEPTH];
		for (int e = y * GX + x; e < DEPTH * WIDE; e += GX * GY) right[e / WIDE][e % WIDE] = b[(done + e / WIDE) * n + start + e % WIDE];
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int k = 0; k < DEPTH; k++)
			for (int i = 0; i < ROWS; i++)
				for (int j = 0; j < COLS; j++) sum[i][j] += left[k][y + i * GY] * right[k][x + j * GX];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	for (int i = 0; i < ROWS; i++)
		for (int j = 0; j < COLS; j++) c[(top + y + i * GY) * n + start + x + j * GX] = sum[i][j];
}
