typedef struct {
	float3 position;
	float3 velocity;
	float mass;
} particle;
