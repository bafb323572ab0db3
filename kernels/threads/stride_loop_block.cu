__global__ void twice(const int* in, int* out,
                      int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int stride = blockDim.x;
  for (; i < n; i += stride)
    out[i] = 2 * in[i];
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n) {
  for (int i = 0; i < n; i++)
    out[i] = 2 * in[i];
}
