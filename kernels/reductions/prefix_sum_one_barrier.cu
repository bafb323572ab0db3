// For one block, with a thread for each element.
__global__ void scan(const int* in, int* out) {
  extern __shared__ int x[];
  int t = threadIdx.x;
  x[t] = in[t];
  __syncthreads();
  for (int s = 1; s < blockDim.x; s *= 2) {
    if (t >= s) x[t] += x[t - s];
    __syncthreads();
  }
  out[t] = x[t];
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n) {
  int total = 0;
  for (int i = 0; i < n; i++) {
    total += in[i];
    out[i] = total;
  }
}
