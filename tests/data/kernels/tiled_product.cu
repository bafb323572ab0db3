#define TILE 4

__global__ void product(const float* a, const float* b, float* c, int rows, int inner, int cols) {
  __shared__ float tileA[TILE][TILE], tileB[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  float acc = 0;
  for (int base = 0; base < inner; base += TILE) {
    tileA[ty][tx] = row < rows && base + tx < inner ? a[row * inner + base + tx] : 0;
    tileB[ty][tx] = col < cols && base + ty < inner ? b[(base + ty) * cols + col] : 0;
    __syncthreads();
    for (int k = 0; k < TILE; k++) acc += tileA[ty][k] * tileB[k][tx];
    __syncthreads();
  }
  if (row < rows && col < cols) c[row * cols + col] = acc;
}

__global__ void product_serial(const float* a, const float* b, float* c, int rows, int inner, int cols) {
  for (int row = 0; row < rows; row++) {
    for (int col = 0; col < cols; col++) {
      float acc = 0;
      for (int k = 0; k < inner; k++) acc += a[row * inner + k] * b[k * cols + col];
      c[row * cols + col] = acc;
    }
  }
}
