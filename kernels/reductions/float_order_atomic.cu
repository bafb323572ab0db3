__global__ void sum(const float* in, float* out) {
  atomicAdd(&out[0], in[blockIdx.x]);
}

// The same job, as one thread would do it.
__device__ void serial(const float* in,
                       float* out, int n) {
  float total = 0;
  for (int i = 0; i < n; i++)
    total += in[i];
  out[0] = total;
}
