#include <cuda_fp16.h>

// Mixes two signals in the proportion t, with one thread for each sample.
__global__ void crossfade(const float* a, const float* b, float* out, float t, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = (1.0f - t) * a[i] + t * b[i];
}

// Mixes two signals in the proportion t, four samples at a time in a grid-stride loop.
__global__ void crossfade_quads(const float4* a, const float4* b, float4* out, float t, int quads) {
  float s = 1.0f - t;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < quads; i += gridDim.x * blockDim.x) {
    float4 p = a[i];
    float4 q = b[i];
    out[i] = make_float4(s * p.x + t * q.x, s * p.y + t * q.y, s * p.z + t * q.z, s * p.w + t * q.w);
  }
}

// Brightens a grey picture without overflow, one byte at a time in a grid-stride loop.
__global__ void brighten(const unsigned char* in, unsigned char* out, int amount, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    out[i] = min(in[i] + amount, 255);
  }
}

// Scales floats and stores them in half precision.
__global__ void to_half(const float* in, __half* out, float scale, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = __float2half(in[i] * scale);
}

struct Particle {
  float x, y, z;
  float vx, vy, vz;
  float mass;
};

// Moves each particle of an array of structs through one time step.
__global__ void drift(Particle* particles, float dt, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  particles[i].x += particles[i].vx * dt;
  particles[i].y += particles[i].vy * dt;
  particles[i].z += particles[i].vz * dt;
}
