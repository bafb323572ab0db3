// in has n + 2 elements.
__global__ void blur(const int* in, int* out,
                     int n) {
  extern __shared__ int s[];
  int t = threadIdx.x, b = blockDim.x;
  int i = blockIdx.x * b + t;
  if (i < n + 2) s[t] = in[i];
  // The halo.
  if (t < 2 && i + b < n + 2)
    s[t + b] = in[i + b];
  __syncthreads();
  if (i < n) out[i] = s[t] + s[t + 1] + s[t + 2];
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n) {
  for (int i = 0; i < n; i++)
    out[i] = in[i] + in[i + 1] + in[i + 2];
}
