// Reductions and scans over a work-group of any size and shape. Every work-item of the group must make the call.
// scratch has an element for each, and is free for other use before and after. The order of the operations is a
// fixed, balanced tree, so sums are pairwise and the same in every run.
#pragma once

// If a static function stays a call, and always gets the same local array, PoCL 3 lets all groups share that array.
#ifndef OCLRUN_INLINE
#define OCLRUN_INLINE static inline __attribute__((always_inline))
#endif

static inline uint oclrun_group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

// Returns the work-item's place in its group, in which dimension 0 runs fastest.
static inline uint oclrun_group_place(void) {
	return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

// Replaces the first `size` elements of scratch by their inclusive scan, with a barrier before and after. The
// work-item at `place` has stored that element. In each step the upper half of a block takes in the total of the
// lower half, which nobody writes in that step (Sklansky's scheme).
#define OCLRUN_SCAN_IN_PLACE(scratch, place, size, combine)                                                       \
	do {                                                                                                          \
		barrier(CLK_LOCAL_MEM_FENCE);                                                                             \
		for (uint oclrun_width = 1; oclrun_width < (size); oclrun_width *= 2) {                                   \
			if ((place) & oclrun_width) {                                                                         \
				(scratch)[place] = combine((scratch)[((place) & ~(oclrun_width - 1)) - 1], (scratch)[place]);     \
			}                                                                                                     \
			barrier(CLK_LOCAL_MEM_FENCE);                                                                         \
		}                                                                                                         \
	} while (0)

// Defines the three functions below for an associative combine(a, b), which need not commute.
//
//	type oclrun_group_NAME(type own, __local type *scratch)                 the total of all
//	type oclrun_group_scan_NAME(type own, __local type *scratch)            of those up to the work-item's own
//	type oclrun_group_exclusive_scan_NAME(type own, __local type *scratch)  of those before its own
#define OCLRUN_GROUP_FUNCTIONS(name, type, combine, identity)                                        \
	OCLRUN_INLINE type oclrun_group_first_##name(type own, __local type *scratch, uint counted) {    \
		uint place = oclrun_group_place();                                                           \
		barrier(CLK_LOCAL_MEM_FENCE);                                                                \
		scratch[place] = own;                                                                        \
		OCLRUN_SCAN_IN_PLACE(scratch, place, oclrun_group_size(), combine);                          \
		type total = identity;                                                                       \
		if (counted > 0) {                                                                           \
			total = scratch[counted - 1];                                                            \
		}                                                                                            \
		barrier(CLK_LOCAL_MEM_FENCE);                                                                \
		return total;                                                                                \
	}                                                                                                \
	OCLRUN_INLINE type oclrun_group_##name(type own, __local type *scratch) {                        \
		return oclrun_group_first_##name(own, scratch, oclrun_group_size());                         \
	}                                                                                                \
	OCLRUN_INLINE type oclrun_group_scan_##name(type own, __local type *scratch) {                   \
		return oclrun_group_first_##name(own, scratch, oclrun_group_place() + 1);                    \
	}                                                                                                \
	OCLRUN_INLINE type oclrun_group_exclusive_scan_##name(type own, __local type *scratch) {         \
		return oclrun_group_first_##name(own, scratch, oclrun_group_place());                        \
	}

// As in Go, a NaN is the minimum and the maximum of anything.
#define OCLRUN_SUM(a, b) ((a) + (b))
#define OCLRUN_MIN(a, b) ((b) < (a) || (b) != (b) ? (b) : (a))
#define OCLRUN_MAX(a, b) ((b) > (a) || (b) != (b) ? (b) : (a))

#define OCLRUN_GROUP_TYPE(type, lowest, highest)                   \
	OCLRUN_GROUP_FUNCTIONS(sum_##type, type, OCLRUN_SUM, 0)        \
	OCLRUN_GROUP_FUNCTIONS(min_##type, type, OCLRUN_MIN, highest)  \
	OCLRUN_GROUP_FUNCTIONS(max_##type, type, OCLRUN_MAX, lowest)

OCLRUN_GROUP_TYPE(int, INT_MIN, INT_MAX)
OCLRUN_GROUP_TYPE(uint, 0, UINT_MAX)
OCLRUN_GROUP_TYPE(long, LONG_MIN, LONG_MAX)
OCLRUN_GROUP_TYPE(ulong, 0, ULONG_MAX)
OCLRUN_GROUP_TYPE(float, -INFINITY, INFINITY)

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
OCLRUN_GROUP_TYPE(double, -INFINITY, INFINITY)
#endif

#undef OCLRUN_GROUP_TYPE
