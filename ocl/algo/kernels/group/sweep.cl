// What lets a sort read its keys once in each pass. One kernel counts the digits of all passes beforehand, and the
// groups of a pass tell each other their tiles' counts. Each work-item does so for one digit.
//
// The board has a counter of groups for each pass, then each pass's totals by digit, then a word for each tile and
// digit. The top byte of that says what the rest is, by a number that rises from pass to pass.

#define PASSES (SIZE > 1 ? SIZE : 2)
#define TOTALS 8
#define TILE_WORDS (TOTALS + 8 * DIGITS)

#define OWN_COUNT(shift) ((ulong)((shift) / 4 + 1) << 56) // of the tile's keys that have the digit
#define END(shift) ((ulong)((shift) / 4 + 2) << 56)       // where those end in the result
#define NUMBER_IN(word) ((word) % ((ulong)1 << 56))

#define fetch_key(i) LOAD_BITS(keys, i)

__kernel IN_GROUPS void tally_all(__global const void *keys, long n, long span, __global void *board) {
	__local uint tallies[PASSES][DIGITS];
	uint me = get_local_id(0);
	long end = min((long)(get_group_id(0) + 1) * span, n);
	for (int pass = 0; pass < PASSES; pass++) {
		tallies[pass][me] = 0;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	for (long tile = get_group_id(0) * (span / TILE); tile * TILE < end; tile++) {
		BITS own[ITEMS];
		FETCH_SPREAD(own, fetch_key, tile, n, 0);
		int count = min(n - tile * TILE, TILE);
#pragma unroll
		for (int k = 0; k < ITEMS; k++) {
#pragma unroll
			for (int pass = 0; pass < PASSES; pass++) {
				if (k * GROUP + me < count) {
					atomic_inc(&tallies[pass][digit_of(own[k], 8 * pass)]);
				}
			}
		}
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	for (int pass = 0; pass < PASSES; pass++) {
		atom_add((__global ulong *)board + TOTALS + pass * DIGITS + me, (ulong)tallies[pass][me]);
	}
}

static volatile __global ulong *word_of(__global ulong *board, long tile) { return board + TILE_WORDS + tile * DIGITS + get_local_id(0); }

static void post_count(__global ulong *board, long tile, int shift, uint count) {
	if (tile > 0) {
		WRITE_WORD(word_of(board, tile), OWN_COUNT(shift) | count);
	}
}

// Returns where a tile's keys of the work-item's digit start in the result, and posts where they end.
static long start_of_digit(__global ulong *board, long tile, int shift, uint count) {
	long start = 0;
	if (tile == 0) {
		for (int digit = 0; digit < get_local_id(0); digit++) {
			start += board[TOTALS + shift / 8 * DIGITS + digit];
		}
	}
	ulong word = 0;
	for (long earlier = tile - 1; tile > 0 && word < END(shift); earlier--) {
		do {
			word = READ_WORD(word_of(board, earlier));
		} while (word < OWN_COUNT(shift));
		start += NUMBER_IN(word);
	}
	WRITE_WORD(word_of(board, tile), END(shift) | (start + count));
	return start;
}
