// What the kernels share in which groups wait for each other's words on a board, which starts as zeros. Only a device
// with the trait GroupsMakeProgress runs them.

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#if PTX
#define READ_WORD(p) (*(p))
#define WRITE_WORD(p, word) (*(p) = (word))
#else
#define READ_WORD(p) atom_add(p, 0)
#define WRITE_WORD(p, word) atom_xchg(p, word)
#endif

// Tiles go to the groups in the order in which they begin, so that none waits for one that hasn't.
OCLRUN_INLINE long take_tile(volatile __global ulong *counter, __local uint *ticket) {
	if (get_local_id(0) == 0) {
		*ticket = atomic_inc((volatile __global uint *)counter);
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	return *ticket;
}

__kernel void clear_board(__global void *board, long words) {
	if (get_global_id(0) < words) {
		((__global ulong *)board)[get_global_id(0)] = 0;
	}
}
