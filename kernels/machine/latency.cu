// Each thread has 4 elements, one at a time.
__global__ void twice(const float* in, float* out,
                      int n) {
  int b = blockDim.x;
  int i = 4 * blockIdx.x * b + threadIdx.x;
  for (int k = 0; k < 4; k++, i += b) {
    if (i < n) out[i] = 2 * in[i];
  }
}

// The same job, as one thread would do it.
__device__ void serial(const float* in,
                       float* out, int n) {
  for (int i = 0; i < n; i++)
    out[i] = 2 * in[i];
}
