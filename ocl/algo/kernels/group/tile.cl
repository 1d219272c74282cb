// What the kernels share in which a group of GROUP work-items takes a tile, with ITEMS elements for each.
// Neighbouring work-items touch neighbouring elements of global memory.

#include <oclrun/group.h>

#define TILE ((long)GROUP * ITEMS)
#define IN_GROUPS __attribute__((reqd_work_group_size(GROUP, 1, 1)))

// A tile in local memory has gaps, so that work-items which read ITEMS apart use different banks.
#define SLOT(j) ((j) + (j) / (2 * ITEMS))
#define SLOTS SLOT(GROUP * ITEMS)

// Sets own[k] to element k*GROUP of those from the work-item's first. Without a test between them, a whole tile's
// loads are under way at once.
#define FETCH_SPREAD(own, fetch, tile, n, padding)                      \
	do {                                                                \
		long first = (tile) * TILE + get_local_id(0);                   \
		if (((tile) + 1) * TILE <= (n)) {                               \
			_Pragma("unroll") for (int k = 0; k < ITEMS; k++) {         \
				own[k] = fetch(first + k * GROUP);                      \
			}                                                           \
		} else {                                                        \
			_Pragma("unroll") for (int k = 0; k < ITEMS; k++) {         \
				own[k] = padding;                                       \
				if (first + k * GROUP < (n)) {                          \
					own[k] = fetch(first + k * GROUP);                  \
				}                                                       \
			}                                                           \
		}                                                               \
	} while (0)

// Trades the elements from FETCH_SPREAD for ITEMS consecutive ones.
#define MAKE_CONSECUTIVE(own, slots)                                    \
	do {                                                                \
		uint item = get_local_id(0);                                    \
		_Pragma("unroll") for (int k = 0; k < ITEMS; k++) {             \
			slots[SLOT(k * GROUP + item)] = own[k];                     \
		}                                                               \
		barrier(CLK_LOCAL_MEM_FENCE);                                   \
		_Pragma("unroll") for (int k = 0; k < ITEMS; k++) {             \
			own[k] = slots[SLOT(item * ITEMS) + k];                     \
		}                                                               \
	} while (0)
