__global__ void reverse(const int* in, int* out) {
  __shared__ int s[64];
  int t = threadIdx.x, n = blockDim.x;
  s[t] = in[t];
  __syncthreads();
  out[t] = s[n - 1 - t];
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n) {
  for (int i = 0; i < n; i++)
    out[i] = in[n - 1 - i];
}
