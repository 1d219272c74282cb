// OpenCL as people write it by hand, and CLBlast. Usage: peer DEVICE-NAME
// For each line "WORK N REPEATS" it prints the seconds for one repeat, "absent" or "wrong".

static const char *source =
	"__kernel void mul(__global const float *a, __global const float *b, __global float *c) {"
	"  size_t i = get_global_id(0); c[i] = a[i] * b[i]; }"
	"__kernel void stencil(__global const float *a, __global float *c, int n) {"
	"  int x = get_global_id(0), y = get_global_id(1);"
	"  c[y * n + x] = a[max(y - 1, 0) * n + x] + a[min(y + 1, n - 1) * n + x]"
	"    + a[y * n + max(x - 1, 0)] + a[y * n + min(x + 1, n - 1)] - 4 * a[y * n + x]; }";

static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel, stencil;
// side is that of the stencil's square, or 0 if the work is mul. The stencil has no second input.
static int side;
static cl_int status;

static cl_mem buffer(cl_mem_flags flags, size_t size, void *host) {
	cl_mem m = clCreateBuffer(context, flags, size, host, &status);
	CHECK(status);
	return m;
}

static void release(cl_mem m[3]) {
	for (int i = 0; i < 3; i++)
		if (m[i]) CHECK(clReleaseMemObject(m[i]));
}

static void launch(cl_mem m[3], size_t n) {
	if (side) {
		CHECK(clSetKernelArg(stencil, 0, sizeof(cl_mem), &m[0]));
		CHECK(clSetKernelArg(stencil, 1, sizeof(cl_mem), &m[2]));
		CHECK(clSetKernelArg(stencil, 2, sizeof side, &side));
		CHECK(clEnqueueNDRangeKernel(queue, stencil, 2, NULL, (size_t[]){side, side}, NULL, 0, NULL, NULL));
		return;
	}
	for (int i = 0; i < 3; i++) CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &m[i]));
	CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL));
}

// The vectors, and buffers for them, stay while N does.
static size_t length;
static float *host[3], *pinned[3];
static cl_mem kept[3], pinned_mem[3];

static void resize(size_t n) {
	if (n == length) return;
	if (length) release(kept);
	for (int i = 0; i < 3; i++) {
		if (pinned[i]) {
			CHECK(clEnqueueUnmapMemObject(queue, pinned_mem[i], pinned[i], 0, NULL, NULL));
			CHECK(clReleaseMemObject(pinned_mem[i]));
		}
		free(host[i]);
		host[i] = aligned_alloc(4096, (4 * n + 4095) / 4096 * 4096), pinned[i] = NULL;
		for (size_t j = 0; j < n; j++) host[i][j] = j % (1000 + i) + 1;
		kept[i] = buffer(CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, 4 * n, host[i]);
	}
	length = n;
}

static void copying(cl_mem m[3], float *h[3], size_t n, int run) {
	for (int i = 0; i < (side ? 1 : 2); i++) CHECK(clEnqueueWriteBuffer(queue, m[i], CL_FALSE, 0, 4 * n, h[i], 0, NULL, NULL));
	if (run) launch(m, n);
	CHECK(clEnqueueReadBuffer(queue, m[2], CL_TRUE, 0, 4 * n, h[2], 0, NULL, NULL));
}

static void waited(size_t n) { launch(kept, n), CHECK(clFinish(queue)); }
static void queued(size_t n) { launch(kept, n); }
static void reused(size_t n) { copying(kept, host, n, 1); }
static void link_only(size_t n) { copying(kept, pinned, n, 0); }

static void fresh(size_t n) {
	cl_mem m[3];
	for (int i = 0; i < 3; i++) m[i] = side && i == 1 ? NULL : buffer(i < 2 ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY, 4 * n, NULL);
	copying(m, host, n, 1);
	release(m);
}

static void hostptr(size_t n) {
	cl_mem m[3];
	for (int i = 0; i < 3; i++)
		m[i] = side && i == 1 ? NULL : buffer(CL_MEM_USE_HOST_PTR | (i < 2 ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY), 4 * n, host[i]);
	launch(m, n);
	void *p = clEnqueueMapBuffer(queue, m[2], CL_TRUE, CL_MAP_READ, 0, 4 * n, 0, NULL, NULL, &status);
	CHECK(status);
	CHECK(clEnqueueUnmapMemObject(queue, m[2], p, 0, NULL, NULL));
	CHECK(clFinish(queue));
	release(m);
}

// A kernel, and then one number of its result.
static void scalar(size_t n) {
	launch(kept, n);
	CHECK(clEnqueueReadBuffer(queue, kept[2], CL_TRUE, 0, 4, host[2], 0, NULL, NULL));
}

static float expected(size_t j) {
	const float *a = host[0];
	if (!side) return a[j] * host[1][j];
	size_t x = j % side, y = j / side, last = side - 1;
	return a[y ? j - side : j] + a[y < last ? j + side : j] + a[x ? j - 1 : j] + a[x < last ? j + 1 : j] - 4 * a[j];
}

// Like gemm below, it returns the seconds for one repeat, or -1 for a wrong result.
static double vecmul(void (*step)(size_t), size_t n, int repeats) {
	resize(n);
	int resident = step == waited || step == queued || step == scalar;
	if (step == link_only) {
		for (int i = 0; i < 3 && !pinned[2]; i++) {
			pinned_mem[i] = buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, 4 * n, NULL);
			pinned[i] = clEnqueueMapBuffer(queue, pinned_mem[i], CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 4 * n, 0, NULL, NULL, &status);
			CHECK(status);
			memcpy(pinned[i], host[i], 4 * n);
		}
		waited(n);
	}
	step(n), CHECK(clFinish(queue)); // off the clock, as for every entrant
	float *c = step == link_only ? pinned[2] : host[2];
	memset(c, 0, 4 * n);
	if (resident) CHECK(clEnqueueWriteBuffer(queue, kept[2], CL_TRUE, 0, 4 * n, c, 0, NULL, NULL));
	double start = now();
	for (int r = 0; r < repeats; r++) step(n);
	CHECK(clFinish(queue));
	double took = now() - start;
	if (resident) CHECK(clEnqueueReadBuffer(queue, kept[2], CL_TRUE, 0, 4 * n, c, 0, NULL, NULL));
	for (size_t j = 0; j < n; j++)
		if (c[j] != expected(j)) return -1;
	return took / repeats;
}

// entry gives small integers, so that every product is exact.
static int entry(size_t i) { return (int)(i * 7 % 13) - 6; }

#define GEMM(NAME, T) \
	static double NAME(void *function, size_t n, int repeats) { \
		int (*gemm)(int, int, int, size_t, size_t, size_t, T, cl_mem, size_t, size_t, cl_mem, size_t, size_t, \
			T, cl_mem, size_t, size_t, cl_command_queue *, cl_event *) = function; \
		enum { row_major = 101, no_transpose = 111 }; \
		T *x = malloc(n * n * sizeof(T)); \
		for (size_t i = 0; i < n * n; i++) x[i] = entry(i); \
		cl_mem m[3]; \
		for (int i = 0; i < 3; i++) m[i] = buffer(CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, n * n * sizeof(T), x); \
		double start = 0; \
		for (int r = -1; r < repeats; r++) { /* the first one brings the new buffers to the device */ \
			CHECK(gemm(row_major, no_transpose, no_transpose, n, n, n, 1, m[0], 0, n, m[1], 0, n, 0, m[2], 0, n, &queue, NULL)); \
			if (r < 0) CHECK(clFinish(queue)), start = now(); \
		} \
		CHECK(clFinish(queue)); \
		double took = (now() - start) / repeats; \
		CHECK(clEnqueueReadBuffer(queue, m[2], CL_TRUE, 0, n * n * sizeof(T), x, 0, NULL, NULL)); \
		for (size_t i = 0; i < n * n; i += 37 * n + 11) { \
			long want = 0; \
			for (size_t k = 0; k < n; k++) want += entry(i / n * n + k) * entry(k * n + i % n); \
			if (x[i] != want) took = -1; \
		} \
		release(m), free(x); \
		return took; \
	}
GEMM(sgemm, float)
GEMM(dgemm, double)

int main(int argc, char **argv) {
	if (argc != 2) return 2;
	cl_device_id device = find(argv[1]);
	context = clCreateContext(NULL, 1, &device, NULL, NULL, &status), CHECK(status);
	queue = clCreateCommandQueue(context, device, 0, &status), CHECK(status);
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
	CHECK(clBuildProgram(program, 1, &device, "", NULL, NULL));
	kernel = clCreateKernel(program, "mul", &status), CHECK(status);
	stencil = clCreateKernel(program, "stencil", &status), CHECK(status);
	void *clblast = dlopen("libclblast.so.1", RTLD_NOW);

	const struct { const char *name; void (*step)(size_t); } styles[] = {
		{"waited", waited}, {"queued", queued}, {"scalar", scalar},
		{"new", fresh}, {"reused", reused}, {"hostptr", hostptr}, {"link", link_only}};
	char work[32];
	size_t n;
	for (int repeats; scanf("%31s %zu %d", work, &n, &repeats) == 3; fflush(stdout)) {
		double took = 0;
		side = strncmp(work, "stencil-", 8) ? 0 : n;
		for (size_t i = 0; i < sizeof styles / sizeof *styles; i++)
			if (!strcmp(side ? work + 8 : work, styles[i].name)) took = vecmul(styles[i].step, side ? n * n : n, repeats);
		if (clblast && !strcmp(work, "float32")) took = sgemm(dlsym(clblast, "CLBlastSgemm"), n, repeats);
		if (clblast && !strcmp(work, "float64")) took = dgemm(dlsym(clblast, "CLBlastDgemm"), n, repeats);
		if (took > 0) printf("%g\n", took);
		else puts(took < 0 ? "wrong" : "absent");
	}
}
