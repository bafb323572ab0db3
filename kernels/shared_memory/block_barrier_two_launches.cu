__global__ void twice(const int* in, int* mid,
                      int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) mid[i] = 2 * in[i];
}

__global__ void turn(const int* mid, int* out,
                     int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = mid[n - 1 - i];
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n) {
  for (int i = 0; i < n; i++)
    out[i] = 2 * in[n - 1 - i];
}
