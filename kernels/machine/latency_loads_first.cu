// Each thread asks for all 4 elements at once.
__global__ void twice(const float* in, float* out,
                      int n) {
  int b = blockDim.x;
  int i = 4 * blockIdx.x * b + threadIdx.x;
  float v[4];
  for (int k = 0; k < 4; k++) {
    if (i + k * b < n) v[k] = in[i + k * b];
  }
  for (int k = 0; k < 4; k++) {
    if (i + k * b < n) out[i + k * b] = 2 * v[k];
  }
}

// The same job, as one thread would do it.
__device__ void serial(const float* in,
                       float* out, int n) {
  for (int i = 0; i < n; i++)
    out[i] = 2 * in[i];
}
