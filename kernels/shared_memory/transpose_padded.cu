template <int pad>
__global__ void transpose(const int* in, int* out,
                          int n) {
  __shared__ int tile[32][32 + pad];
  int tx = threadIdx.x, ty = threadIdx.y;
  int x = blockIdx.x * 32 + tx;
  int y = blockIdx.y * 32 + ty;
  if (x < n && y < n)
    tile[ty][tx] = in[y * n + x];
  __syncthreads();
  // The tile goes to the mirrored block.
  x = blockIdx.y * 32 + tx;
  y = blockIdx.x * 32 + ty;
  if (x < n && y < n)
    out[y * n + x] = tile[tx][ty];
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      out[x * n + y] = in[y * n + x];
}
