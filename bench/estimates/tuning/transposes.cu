#ifndef TILE
#define TILE 32
#endif
#ifndef PAD
#define PAD 1
#endif

// Transposes a matrix, reading along rows and writing down columns.
__global__ void transpose_naive(const float* in, float* out, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && col < cols) out[col * rows + row] = in[row * cols + col];
}

// Transposes a matrix through a shared tile, with blocks that are TILE threads wide and at most TILE high.
__global__ void transpose_tiled(const float* in, float* out, int rows, int cols) {
  __shared__ float tile[TILE][TILE + PAD];
  int left = blockIdx.x * TILE;
  int top = blockIdx.y * TILE;
  int x = threadIdx.x;
  for (int y = threadIdx.y; y < TILE; y += blockDim.y) {
    if (top + y < rows && left + x < cols) tile[y][x] = in[(top + y) * cols + left + x];
  }
  __syncthreads();
  for (int y = threadIdx.y; y < TILE; y += blockDim.y) {
    if (left + y < cols && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
  }
}

// Transposes a matrix, with one thread for each row of the input.
__global__ void transpose_by_row(const float* in, float* out, int rows, int cols) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  for (int col = 0; col < cols; col++) out[col * rows + row] = in[row * cols + col];
}
