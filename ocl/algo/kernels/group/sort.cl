// A group takes each span tile by tile, or with SINGLE_PASS one tile, and has a work-item for each digit. It sorts a
// tile in local memory first, so that neighbouring work-items write neighbouring keys.

#define WARP 32 // work-items that rank their keys together
#define WARPS (GROUP / WARP)

#if PTX >= 70
#define SYNC_WARP() __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#else
#define SYNC_WARP() barrier(CLK_LOCAL_MEM_FENCE)
#endif

// Returns how many keys of the warp's have had this digit, up to the work-item's own. `peers` is all zeros between calls.
OCLRUN_INLINE uint rank_in_warp(uint digit, __local ushort *seen, __local uint *peers) {
	uint lane = 1u << (get_local_id(0) % WARP);
	atomic_or(&peers[digit], lane);
	SYNC_WARP();
	uint same = peers[digit], earlier = seen[digit];
	SYNC_WARP();
	if ((same & (lane - 1)) == 0) {
		peers[digit] = 0;
		seen[digit] = earlier + popcount(same);
	}
	SYNC_WARP();
	return earlier + popcount(same & (lane - 1));
}

// Small values go through local memory too. A large one fills a transaction of the memory by itself.
#define STAGES_VALUES (HAS_VALUES && CARGO_SIZE <= 8)

__kernel IN_GROUPS void scatter(
	__global void *restrict keys_to, __global const void *restrict keys_from, long n, long span, int shift, __global void *starts VALUES) {
	__local union {
		uint peers[WARPS][DIGITS];
		BITS keys[GROUP * ITEMS];
#if STAGES_VALUES
		cargo values[GROUP * ITEMS];
#endif
	} staged;
	__local ushort seen[WARPS][DIGITS];
	__local uint shares[GROUP];
	__local long shifts[DIGITS]; // from a key's place in the sorted tile to that in the result

	uint me = get_local_id(0), warp = me / WARP;
	uint mine = warp * WARP * ITEMS + me % WARP; // its keys lie WARP apart from here, so that a warp meets them in order
#if SINGLE_PASS
	__local uint ticket;
	long tile = take_tile((__global ulong *)starts + shift / 8, &ticket), first = tile * TILE, tiles = 1;
#else
	long next = ((__global const long *)starts)[me * get_num_groups(0) + get_group_id(0)];
	long first = get_group_id(0) * span, tiles = (min(span, n - first) + TILE - 1) / TILE;
#endif
	for (; tiles > 0; tiles--, first += TILE) {
		// What lies past the end gets the last digit, and so the last places.
		uint count = min(n - first, TILE), places[ITEMS];
		BITS own[ITEMS];
		__global const BITS *source = (__global const BITS *)keys_from + first + mine;
#pragma unroll
		for (int k = 0; k < ITEMS; k++) {
			own[k] = mine + k * WARP < count ? source[k * WARP] : 0;
		}
		barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
		for (int w = 0; w < WARPS; w++) {
			seen[w][me] = 0;
			staged.peers[w][me] = 0;
		}
		barrier(CLK_LOCAL_MEM_FENCE);

#if PTX >= 70
#pragma unroll
#endif
		for (int k = 0; k < ITEMS; k++) {
			uint digit = mine + k * WARP < count ? digit_of(own[k], shift) : DIGITS - 1;
			places[k] = rank_in_warp(digit, seen[warp], staged.peers[warp]) * DIGITS + digit;
		}
		barrier(CLK_LOCAL_MEM_FENCE);

		// seen becomes where each warp's keys of each digit start in the sorted tile.
		uint total = 0;
#pragma unroll
		for (int w = 0; w < WARPS; w++) {
			total += seen[w][me];
		}
#if SINGLE_PASS
		post_count(starts, tile, shift, total);
#endif
		shares[me] = total;
		OCLRUN_SCAN_IN_PLACE(shares, me, GROUP, OCLRUN_SUM);
		uint start = shares[me] - total;
#pragma unroll
		for (uint w = 0, place = start; w < WARPS; w++) {
			uint in_warp = seen[w][me];
			seen[w][me] = place;
			place += in_warp;
		}
		barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
		for (int k = 0; k < ITEMS; k++) {
			places[k] += seen[warp][places[k] % DIGITS] * DIGITS;
			staged.keys[places[k] / DIGITS] = own[k];
		}
#if STAGES_VALUES
		cargo values[ITEMS];
#pragma unroll
		for (int k = 0; k < ITEMS; k++) {
			if (mine + k * WARP < count) {
				values[k] = ((__global const cargo *)values_from + first + mine)[k * WARP];
			}
		}
#endif
#if SINGLE_PASS
		shifts[me] = start_of_digit(starts, tile, shift, total) - start;
#else
		shifts[me] = next - start;
		next += total;
#endif
		barrier(CLK_LOCAL_MEM_FENCE);

		uint digits[(ITEMS + 3) / 4] = {0}; // of the keys that it writes, four in each
#pragma unroll
		for (int k = 0; k < ITEMS; k++) {
			uint place = k * GROUP + me;
			BITS key = staged.keys[place];
			uint digit = digit_of(key, shift);
			digits[k / 4] |= digit << (8 * (k % 4));
			if (place < count) {
				((__global BITS *)keys_to + me)[shifts[digit] + k * GROUP] = key;
			}
		}

#if STAGES_VALUES
		barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
		for (int k = 0; k < ITEMS; k++) {
			if (mine + k * WARP < count) {
				staged.values[places[k] / DIGITS] = values[k];
			}
		}
		barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
		for (int k = 0; k < ITEMS; k++) {
			if (k * GROUP + me < count) {
				uint digit = (digits[k / 4] >> (8 * (k % 4))) % DIGITS;
				((__global cargo *)values_to + me)[shifts[digit] + k * GROUP] = staged.values[k * GROUP + me];
			}
		}
#elif HAS_VALUES
		for (int k = 0; k < ITEMS; k++) {
			if (mine + k * WARP < count) {
				long to = shifts[places[k] % DIGITS] + places[k] / DIGITS;
				((__global cargo *)values_to)[to] = ((__global const cargo *)values_from)[first + mine + k * WARP];
			}
		}
#endif
	}
}
