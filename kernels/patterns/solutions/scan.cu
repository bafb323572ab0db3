__global__ void scan(const int* in, int* out,
                     int n) {
  extern __shared__ int sums[];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  int own = in[min(i, n - 1)];
  sums[t] = own;
  for (int s = 1; s < blockDim.x; s *= 2) {
    __syncthreads();
    int left = t >= s ? sums[t - s] : 0;
    __syncthreads();
    sums[t] += left;
  }
  if (i < n) out[i] = sums[t] - own;
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n, int b) {
  for (int i = 0; i < n; i++)
    out[i] =
        i % b == 0 ? 0 : out[i - 1] + in[i - 1];
}
