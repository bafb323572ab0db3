#ifndef TILE
#define TILE 32
#endif
#ifndef PAD
#define PAD 1
#endif

// Transposes a matrix with a 1-D grid, finding the row and the column by division.
__global__ void turn_flat(const float* in, float* out, int rows, int cols) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows * cols) out[(i % cols) * rows + i / cols] = in[i];
}

// Transposes a matrix of doubles with a 2-D grid that lies over the result.
__global__ void turn_doubles(const double* in, double* out, int rows, int cols) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  int c = blockIdx.y * blockDim.y + threadIdx.y;
  if (r < rows && c < cols) out[c * rows + r] = in[r * cols + c];
}

// Transposes a matrix through a shared tile. A block is TILE threads wide and of any height.
__global__ void turn_staged(const float* in, float* out, int rows, int cols) {
  __shared__ float tile[TILE][TILE + PAD];
  int top = blockIdx.y * TILE;
  int left = blockIdx.x * TILE;
  int x = threadIdx.x;
  for (int y = threadIdx.y; y < TILE; y += blockDim.y) {
    if (top + y < rows && left + x < cols) tile[y][x] = in[(top + y) * cols + left + x];
  }
  __syncthreads();
  for (int y = threadIdx.y; y < TILE; y += blockDim.y) {
    if (left + y < cols && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
  }
}

// Transposes a square matrix in place: each thread above the diagonal swaps one pair.
__global__ void turn_in_place(float* m, int n) {
  int c = blockIdx.x * blockDim.x + threadIdx.x;
  int r = blockIdx.y * blockDim.y + threadIdx.y;
  if (c < n && r < c) {
    float held = m[r * n + c];
    m[r * n + c] = m[c * n + r];
    m[c * n + r] = held;
  }
}
