struct Particle {
  float3 position;
  short kind;
  double mass;
};

struct Field {
  int count;
  float4* forces;
};

__device__ float3 moved(float3 p, float4 f) { return make_float3(p.x + f.x * f.w, p.y + f.y * f.w, p.z + f.z * f.w); }

__global__ void push(Particle* particles, Field field) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= field.count) return;
  Particle p = particles[i];
  p.position = moved(p.position, field.forces[i]);
  p.kind = -p.kind;
  p.mass /= 3;
  particles[i] = p;
}
