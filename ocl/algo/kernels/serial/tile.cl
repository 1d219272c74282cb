// What the kernels share in which a work-item is a thread, and takes a whole tile.

// Clang warns of passing a vector that is wider than the processor's, which matters only between separate compilations.
#pragma clang diagnostic ignored "-Wpsabi"

#define TILE ((long)BLOCK * BLOCK)

#define AS_THREADS __attribute__((reqd_work_group_size(1, 1, 1)))

// Asks for the cache line that lies some bytes after p. OpenCL's own prefetch does nothing on PoCL.
#define PREFETCH(p, bytes)
#if PREFETCHES && defined(__has_builtin)
#if __has_builtin(__builtin_prefetch)
#undef PREFETCH
#define PREFETCH(p, bytes) __builtin_prefetch((const void *)((size_t)(p) + (bytes)))
#endif
#endif

#ifdef T
// Returns the total of the first `count` values, which it overwrites. There is room for half as many after the
// BLOCK-th. Each level of the tree joins neighbours, in a loop that the compiler vectorizes.
static __attribute__((noinline)) T fold_values(T *values, int count PARAMS) {
	T *from = values, *to = values + BLOCK;
	for (; count > 1; count -= count / 2) {
		for (int j = 0; j < count / 2; j++) {
			to[j] = combine(from[2 * j], from[2 * j + 1]);
		}
		if (count % 2) {
			to[count / 2] = from[count - 1];
		}
		T *done = from;
		from = to;
		to = done;
	}
	return count > 0 ? from[0] : IDENTITY;
}
#endif
