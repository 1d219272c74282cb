typedef struct {
	float3 pos;
	float3 vel;
	float mass;
} body;

// kick changes each velocity by the pull of all the bodies, over time dt.
__kernel void kick(__global body *bodies, float dt) {
	size_t i = get_global_id(0);
	float3 pull = 0;
	for (size_t j = 0; j < get_global_size(0); j++) {
		float3 d = bodies[j].pos - bodies[i].pos;
		float r = rsqrt(dot(d, d) + SOFTENING * SOFTENING);
		pull += d * (bodies[j].mass * r * r * r);
	}
	bodies[i].vel += pull * dt;
}

// drift moves each body for time dt.
__kernel void drift(__global body *bodies, float dt) {
	size_t i = get_global_id(0);
	bodies[i].pos += bodies[i].vel * dt;
}
