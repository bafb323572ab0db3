__global__ void transpose(const int* in, int* out,
                          int n) {
  int x = blockIdx.x * 32 + threadIdx.x;
  int y = blockIdx.y * 32 + threadIdx.y;
  if (x < n && y < n)
    out[x * n + y] = in[y * n + x];
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      out[x * n + y] = in[y * n + x];
}
