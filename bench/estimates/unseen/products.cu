#ifndef TILE
#define TILE 16
#endif
#ifndef STRIP
#define STRIP 4
#endif

// Multiplies an m by k matrix and a k by n matrix, with one thread for each element of the result.
__global__ void gemm_plain(const float* a, const float* b, float* c, int m, int n, int k) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || col >= n) return;
  float sum = 0.0f;
  for (int i = 0; i < k; i++) sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
}

// Multiplies two matrices with a 1-D grid in which neighbouring threads go down a column of the result.
__global__ void gemm_down_columns(const float* a, const float* b, float* c, int m, int n, int k) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id >= m * n) return;
  int row = id % m;
  int col = id / m;
  float sum = 0.0f;
  for (int i = 0; i < k; i++) sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
}

// Multiplies two matrices of any size through shared tiles, with blocks of TILE by TILE threads.
__global__ void gemm_shared(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float as[TILE][TILE];
  __shared__ float bs[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty;
  int col = blockIdx.x * TILE + tx;
  float sum = 0.0f;
  for (int base = 0; base < k; base += TILE) {
    as[ty][tx] = row < m && base + tx < k ? a[row * k + base + tx] : 0.0f;
    bs[ty][tx] = base + ty < k && col < n ? b[(base + ty) * n + col] : 0.0f;
    __syncthreads();
    for (int i = 0; i < TILE; i++) sum += as[ty][i] * bs[i][tx];
    __syncthreads();
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

// Multiplies matrices whose sides are multiples of 32. Each of 32 by 32 / STRIP threads keeps STRIP sums in registers.
__global__ void gemm_strips(const float* a, const float* b, float* c, int n, int k) {
  __shared__ float as[32][32];
  __shared__ float bs[32][32];
  int tx = threadIdx.x;
  int first = threadIdx.y * STRIP;
  int row = blockIdx.y * 32 + first;
  int col = blockIdx.x * 32 + tx;
  float sums[STRIP] = {};
  for (int base = 0; base < k; base += 32) {
    for (int s = 0; s < STRIP; s++) {
      as[first + s][tx] = a[(row + s) * k + base + tx];
      bs[first + s][tx] = b[(base + first + s) * n + col];
    }
    __syncthreads();
    for (int i = 0; i < 32; i++) {
      float right = bs[i][tx];
      for (int s = 0; s < STRIP; s++) sums[s] += as[first + s][i] * right;
    }
    __syncthreads();
  }
  for (int s = 0; s < STRIP; s++) c[(row + s) * n + col] = sums[s];
}

// Multiplies a matrix of doubles and a vector, with one thread for each row.
__global__ void gemv_serial_rows(const double* a, const double* x, double* y, int rows, int cols) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= rows) return;
  double sum = 0.0;
  for (int c = 0; c < cols; c++) sum += a[r * cols + c] * x[c];
  y[r] = sum;
}

// Multiplies a matrix of doubles and a vector, with one block for each row. Thread 0 adds the partial sums.
__global__ void gemv_block_rows(const double* a, const double* x, double* y, int cols) {
  extern __shared__ double partial[];
  double sum = 0.0;
  for (int c = threadIdx.x; c < cols; c += blockDim.x) sum += a[blockIdx.x * cols + c] * x[c];
  partial[threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int t = 1; t < blockDim.x; t++) sum += partial[t];
    y[blockIdx.x] = sum;
  }
}
