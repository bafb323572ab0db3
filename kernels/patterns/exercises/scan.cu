__global__ void scan(const int* in, int* out,
                     int n) {
  extern __shared__ int sums[];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  int own = in[min(i, n - 1)];
  sums[t] = own;
  for (int s = 1; s < blockDim.x; s *= 2) {
    __syncthreads();
    if (t >= s) sums[t] += sums[t - s];
  }
  if (i < n) out[i] = sums[t] - own;
}
