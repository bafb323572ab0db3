// Moves 8 bytes, and does 2 operations a step.
__global__ void settle(const float* in,
                       float* out, int n,
                       int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = in[i];
  for (int k = 0; k < steps; k++)
    x = 0.5 * x + 1;
  out[i] = x;
}

// The same job, as one thread would do it.
__device__ void serial(const float* in,
                       float* out, int n,
                       int steps) {
  for (int i = 0; i < n; i++) {
    out[i] = in[i];
    for (int k = 0; k < steps; k++)
      out[i] = 0.5 * out[i] + 1;
  }
}
