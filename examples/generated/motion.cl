#include "particle.h"

// It moves each particle along its velocity for the time dt.
__kernel void drift(__global particle *particles, float dt) {
	size_t i = get_global_id(0);
	particles[i].position += dt * particles[i].velocity;
}

// It gives each work-group's total mass. The group's size must be a power of two.
__kernel void weigh(__global const particle *particles, __global float *totals, __local float *partial) {
	size_t item = get_local_id(0);
	partial[item] = particles[get_global_id(0)].mass;
	for (size_t stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (item < stride) partial[item] += partial[item + stride];
	}
	if (item == 0) totals[get_group_id(0)] = partial[0];
}
