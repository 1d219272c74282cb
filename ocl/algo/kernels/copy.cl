// Copies the elements that compact has put aside, unless they are more than `room`. Their number is ends[last].

__kernel void copy(__global void *dst, long room, __global const void *src, __global const void *ends, long last) {
	long count = ((__global const long *)ends)[last], i = get_global_id(0);
	if (count <= room && i < count) {
		((__global cargo *)dst)[i] = ((__global const cargo *)src)[i];
	}
}
