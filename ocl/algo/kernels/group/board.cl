// The board through which the groups of a single-pass scan learn the total of all tiles before theirs.
//
// Level 0 of the board has each tile's total. An entry of the next level is the total of RADIX entries, and is posted
// by the last tile that it covers. The tiles before tile t are then as many entries of each level as that level's
// digit of t says. Nobody waits for a chain of others, and the order of the operations depends only on t, so floats
// get the same, pairwise sums in every run.
//
// Word 0 counts the groups that have begun. An entry is WORDS words, each with 32 bits of it and a mark.

#define RADIX (1 << RADIX_BITS)
#define LEVELS (GROUP / RADIX)
#define WORDS ((sizeof(T) + 3) / 4)
#define POSTED ((ulong)1 << 32)

typedef union {
	T total;
	uint words[WORDS];
} board_entry;

// The board has room for twice as many entries as there are tiles.
static volatile __global ulong *entry_at(volatile __global ulong *board, int level, long index) {
	long first = 0;
	for (int below = 0; below < level; below++) {
		first += get_num_groups(0) >> (RADIX_BITS * below);
	}
	return board + 1 + (first + index) * WORDS;
}

static void post_entry(volatile __global ulong *board, int level, long tile, T total) {
	volatile __global ulong *words = entry_at(board, level, tile >> (RADIX_BITS * level));
	board_entry entry = {total};
	for (int w = 0; w < WORDS; w++) {
		WRITE_WORD(words + w, POSTED | entry.words[w]);
	}
}

static T await_entry(volatile __global ulong *board, int level, long index) {
	volatile __global ulong *words = entry_at(board, level, index);
	board_entry entry;
	for (int w = 0; w < WORDS; w++) {
		ulong word;
		do {
			word = READ_WORD(words + w);
		} while (word < POSTED);
		entry.words[w] = (uint)word;
	}
	return entry.total;
}

static int digit_at(long tile, int level) { return (tile >> (RADIX_BITS * level)) % RADIX; }

// Returns the total of the entries before a tile, at the levels from lowest to highest. A work-item fetches one.
OCLRUN_INLINE T entries_before(volatile __global ulong *board, long tile, int lowest, int highest, __local T *shares PARAMS) {
	uint me = get_local_id(0);
	int level = highest - (int)(me / RADIX), digit = me % RADIX, count = (highest - lowest + 1) * RADIX;
	T entry = IDENTITY;
	if (level >= lowest && digit < digit_at(tile, level)) {
		entry = await_entry(board, level, (tile >> (RADIX_BITS * level)) / RADIX * RADIX + digit);
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	shares[me] = entry;
	OCLRUN_SCAN_IN_PLACE(shares, me, GROUP, combine);
	return shares[count - 1];
}

// Posts a tile's total, and returns that of all before it.
OCLRUN_INLINE T look_back(volatile __global ulong *board, long tile, T total, __local T *shares PARAMS) {
	int level = 0;
	for (; digit_at(tile, level) == RADIX - 1; level++) { // no later tile reads such an entry by itself
		total = combine(entries_before(board, tile, level, level, shares ARGS), total);
	}
	if (get_local_id(0) == 0) {
		post_entry(board, level, tile, total);
	}
	return entries_before(board, tile, 0, LEVELS - 1, shares ARGS);
}
