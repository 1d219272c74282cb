// Adding floating-point numbers from many work-items at once. The order of the additions, and so the last bits of
// the sum, differ from run to run. The sum is complete once all the work-items have returned from their calls.
#pragma once

// A work-item takes what is there, adds its own, and puts that back; if it finds another's sum there, it goes on with
// that one. Rivals thus merge their sums, where with a compare-and-swap all but one of them would start again.
// It is inlined for the reason that group.h gives.
#define OCLRUN_ATOMIC_ADD(name, space, real, word, exchange)                                   \
	static inline __attribute__((always_inline)) void name(volatile space real *sum, real addend) { \
		volatile space word *bits = (volatile space word *)sum;                                \
		word own = as_##word(addend);                                                          \
		while (own != 0) {                                                                     \
			own = exchange(bits, as_##word(as_##real(own) + as_##real(exchange(bits, (word)0)))); \
		}                                                                                      \
	}

OCLRUN_ATOMIC_ADD(oclrun_atomic_add_float, __global, float, uint, atomic_xchg)
OCLRUN_ATOMIC_ADD(oclrun_atomic_add_local_float, __local, float, uint, atomic_xchg)

#if defined(cl_khr_fp64) && defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
OCLRUN_ATOMIC_ADD(oclrun_atomic_add_double, __global, double, ulong, atom_xchg)
OCLRUN_ATOMIC_ADD(oclrun_atomic_add_local_double, __local, double, ulong, atom_xchg)
#endif

#undef OCLRUN_ATOMIC_ADD
