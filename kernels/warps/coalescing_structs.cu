struct Particle {
  int x, y, z, mass;
};

__global__ void pick(const Particle* in,
                     int* out) {
  int t = threadIdx.x;
  out[t] = in[t].mass;
}

// The same job, as one thread would do it.
__device__ void serial(const Particle* in,
                       int* out) {
  for (int i = 0; i < 32; i++)
    out[i] = in[i].mass;
}
