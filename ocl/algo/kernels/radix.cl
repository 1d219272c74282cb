// A pass of a radix sort orders the keys by one byte, and keeps the order of those that have the same.
//
// The keys are cut into spans. The kernel `tally` counts each span's keys by their digit, at
// counts[digit * spans + span]. The exclusive scan of that says where `scatter` puts the first of them.

#define DIGITS 256

static uint digit_of(BITS bits, int shift) {
#if SIZE == 8
	return (key_of(bits) >> shift) % DIGITS;
#else
	return ((uint)key_of(bits) >> shift) % DIGITS; // keys of one byte have a second digit, which is 0
#endif
}

#if HAS_VALUES
#define VALUES , __global void *restrict values_to, __global const void *restrict values_from
#else
#define VALUES
#endif
