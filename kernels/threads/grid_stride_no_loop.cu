__global__ void sum(const int* in, int* out,
                    int n) {
  extern __shared__ int buf[];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  buf[t] = in[i];  // One element each, no loop.
  __syncthreads();
  for (int m = blockDim.x; m > 1; m -= m / 2) {
    if (t < m / 2) buf[t] += buf[t + m - m / 2];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = buf[0];
}

// The same job, as one thread would do it.
__device__ int sum_serial(const int* in, int n) {
  int total = 0;
  for (int i = 0; i < n; i++)
    total += in[i];
  return total;
}
