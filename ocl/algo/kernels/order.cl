// Numbers as unsigned integers in the same order. Working on bits is exact where a device flushes tiny floats to zero.

#define LOAD_BITS(array, i) ((__global const BITS *)(array))[i]
#define SIGN_BIT ((BITS)((BITS)1 << (8 * SIZE - 1)))
#define INFINITY_BITS ((BITS)(SIZE == 2 ? 0x7C00 : SIZE == 4 ? 0x7F800000 : 0x7FF0000000000000))

static bool is_nan(BITS bits) { return IS_FLOAT && (BITS)(bits & ~SIGN_BIT) > INFINITY_BITS; }

// Returns the rank of a number that isn't NaN. -0 comes before +0, and no float has rank 0 or its complement.
static BITS rank_of(BITS bits) {
	if (IS_FLOAT) {
		return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
	}
	return IS_SIGNED ? bits ^ SIGN_BIT : bits;
}

// Undoes rank_of. For floats, rank 0 and its complement give a NaN.
static BITS bits_of(BITS rank) {
	if (IS_FLOAT) {
		return rank & SIGN_BIT ? rank ^ SIGN_BIT : ~rank;
	}
	return IS_SIGNED ? rank ^ SIGN_BIT : rank;
}

// Returns the key of Go's cmp.Compare: NaNs come first, and the two zeros are equal.
static BITS key_of(BITS bits) { return is_nan(bits) ? 0 : rank_of(IS_FLOAT && bits == SIGN_BIT ? 0 : bits); }
