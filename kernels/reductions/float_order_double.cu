// For a block of n threads, a power of two.
__global__ void sum(const double* in,
                    double* out) {
  extern __shared__ double x[];
  int t = threadIdx.x;
  x[t] = in[t];
  for (int s = blockDim.x / 2; s > 0; s /= 2) {
    __syncthreads();
    if (t < s) x[t] += x[t + s];
  }
  if (t == 0) out[0] = x[0];
}

// The same job, as one thread would do it.
__device__ void serial(const double* in,
                       double* out, int n) {
  double total = 0;
  for (int i = 0; i < n; i++)
    total += in[i];
  out[0] = total;
}
