__global__ void transpose(const int* in, int* out,
                          int rows, int cols) {
  int tx = threadIdx.x, ty = threadIdx.y;
  int col = blockIdx.x * 32 + tx;
  int row = blockIdx.y * 32 + ty;
  __shared__ int tile[32][33];
  if (row < rows && col < cols)
    tile[ty][tx] = in[row * cols + col];
  __syncthreads();
  col = blockIdx.x * 32 + ty;
  row = blockIdx.y * 32 + tx;
  if (row < rows && col < cols)
    out[col * rows + row] = tile[tx][ty];
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int rows, int cols) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++)
      out[c * rows + r] = in[r * cols + c];
}
