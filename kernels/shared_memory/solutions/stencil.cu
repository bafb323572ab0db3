// s has blockDim.x + 4 elements, and a block has
// 4 threads or more.
__global__ void blur(const int* in, int* out,
                     int n) {
  extern __shared__ int s[];
  int t = threadIdx.x, b = blockDim.x;
  int i = blockIdx.x * b + t;
  if (i < n + 4) s[t] = in[i];
  if (t < 4 && i + b < n + 4)
    s[t + b] = in[i + b];
  __syncthreads();
  if (i >= n) return;
  int sum = 0;
  for (int k = 0; k < 5; k++)
    sum += s[t + k];
  out[i] = sum;
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n) {
  for (int i = 0; i < n; i++) {
    out[i] = 0;
    for (int k = 0; k < 5; k++)
      out[i] += in[i + k];
  }
}
