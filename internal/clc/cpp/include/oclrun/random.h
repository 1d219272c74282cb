// Counter-based random numbers: Philox4x32-10, of Salmon, Moraes, Dror and Shaw (SC11).
// The bits and the uniform numbers are the same on every device.
#pragma once

// Returns the 128 random bits of a counter under a key.
static inline uint4 oclrun_philox(uint4 counter, uint2 key) {
	uint c0 = counter.s0, c1 = counter.s1, c2 = counter.s2, c3 = counter.s3, k0 = key.s0, k1 = key.s1;
#pragma unroll
	for (int pass = 0; pass < 10; pass++) {
		ulong first = (ulong)c0 * 0xD2511F53u, second = (ulong)c2 * 0xCD9E8D57u;
		c0 = (uint)(second >> 32) ^ c1 ^ k0;
		c1 = (uint)second;
		c2 = (uint)(first >> 32) ^ c3 ^ k1;
		c3 = (uint)first;
		k0 += 0x9E3779B9u;
		k1 += 0xBB67AE85u;
	}
	return (uint4)(c0, c1, c2, c3);
}

// Returns the bits at an index of one of a seed's streams. Each such triple gives independent ones.
static inline uint4 oclrun_random_bits(ulong seed, ulong stream, ulong index) {
	uint4 counter = (uint4)((uint)index, (uint)(index >> 32), (uint)stream, (uint)(stream >> 32));
	return oclrun_philox(counter, (uint2)((uint)seed, (uint)(seed >> 32)));
}

// Returns four numbers in [0, 1), which are multiples of 2^-24.
static inline float4 oclrun_uniform_float4(ulong seed, ulong stream, ulong index) {
	return convert_float4(oclrun_random_bits(seed, stream, index) >> 8) * 0x1p-24f;
}

// Returns two standard normal numbers, by Box and Muller's method. Neither is beyond 6.77. On these narrow ranges a
// few terms of each series are as accurate as the built-in functions, which take several times as long on a CPU.
static inline float2 oclrun_box_muller(uint for_radius, uint for_angle) {
	// A number in (0, 1] is 2^exponent times a fraction near 1, whose logarithm is 2 atanh(ratio).
	int bits = as_int(((float)for_radius + 0.5f) * 0x1p-32f), exponent = (bits - as_int(M_SQRT1_2_F)) >> 23;
	float fraction = as_float(bits - exponent * (1 << 23)), ratio = (fraction - 1) / (fraction + 1), square = ratio * ratio;
	float series = 1 + square * (1.0f / 3 + square * (1.0f / 5 + square * (1.0f / 7 + square * (1.0f / 9))));
	float radius = sqrt(-2 * M_LN2_F * exponent - 4 * ratio * series);

	// The angle is some quarter turns, and a rest of at most an eighth either way.
	uint quarters = (for_angle + (1 << 29)) >> 30;
	float rest = as_int(for_angle - (quarters << 30)) * (M_PI_F * 0x1p-31f);
	square = rest * rest;
	float sine = rest * (1 + square * (-1.0f / 6 + square * (1.0f / 120 + square * (-1.0f / 5040 + square * (1.0f / 362880)))));
	float cosine = 1 + square * (-1.0f / 2 + square * (1.0f / 24 + square * (-1.0f / 720 + square * (1.0f / 40320))));
	radius = quarters & 2 ? -radius : radius;
	return (float2)(radius * (quarters & 1 ? -sine : cosine), radius * (quarters & 1 ? cosine : sine));
}

// Returns four standard normal numbers.
static inline float4 oclrun_normal_float4(ulong seed, ulong stream, ulong index) {
	uint4 bits = oclrun_random_bits(seed, stream, index);
	return (float4)(oclrun_box_muller(bits.s0, bits.s1), oclrun_box_muller(bits.s2, bits.s3));
}

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Returns two numbers in [0, 1), which are multiples of 2^-53.
static inline double2 oclrun_uniform_double2(ulong seed, ulong stream, ulong index) {
	uint4 bits = oclrun_random_bits(seed, stream, index);
	return convert_double2(upsample(bits.odd, bits.even) >> 11) * 0x1p-53;
}

// Returns two standard normal numbers. Neither is beyond 8.58.
static inline double2 oclrun_normal_double2(ulong seed, ulong stream, ulong index) {
	double2 uniforms = oclrun_uniform_double2(seed, stream, index);
	double radius = sqrt(-2 * log(1 - uniforms.s0));
	return (double2)(radius * cospi(2 * uniforms.s1), radius * sinpi(2 * uniforms.s1));
}
#endif
