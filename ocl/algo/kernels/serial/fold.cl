// Folds tiles, with a thread for each. The file stands in a program once for each kernel: the host defines its name
// FOLD, its parameters SOURCE, and fetch(i), which gives a value.

__kernel AS_THREADS void FOLD(SOURCE, long n, int is_last, __global void *totals, __global RESULT *result PARAMS) {
	T values[BLOCK + BLOCK / 2], blocks[BLOCK + BLOCK / 2];
	long tile = get_global_id(0), first = tile * TILE, end = min(first + TILE, n);
	int done = 0;

	// A whole tile is read four values at a time. If their order is free they lie far apart: a processor fetches
	// four runs of memory sooner than one.
	if (end - first == TILE) {
		for (; done < BLOCK / 4; done++) {
			for (int j = 0; j < BLOCK; j++) {
				long i = first + (COMMUTES ? 1 : 4) * (done * BLOCK + j), step = COMMUTES ? TILE / 4 : 1;
				values[j] = combine(combine(fetch(i), fetch(i + step)), combine(fetch(i + 2 * step), fetch(i + 3 * step)));
			}
			blocks[done] = fold_values(values, BLOCK ARGS);
		}
	} else {
		for (; first < end; first += BLOCK, done++) {
			int count = min(end - first, (long)BLOCK);
			for (int j = 0; j < count; j++) {
				values[j] = fetch(first + j);
			}
			blocks[done] = fold_values(values, count ARGS);
		}
	}

	T total = fold_values(blocks, done ARGS);
	if (is_last) {
		finish(result, total);
	} else {
		((__global T *)totals)[tile] = total;
	}
}
