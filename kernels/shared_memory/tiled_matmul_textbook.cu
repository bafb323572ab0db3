template <int T>
__global__ void matmul(const float* a,
                       const float* b, float* c,
                       int n) {
  __shared__ float ta[T][T], tb[T][T];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * T + y;
  int col = blockIdx.x * T + x;
  float sum = 0;
  for (int at = 0; at < n; at += T) {
    ta[y][x] = a[row * n + at + x];
    tb[y][x] = b[(at + y) * n + col];
    __syncthreads();  // The tiles are full.
    for (int k = 0; k < T; k++)
      sum += ta[y][k] * tb[k][x];
    __syncthreads();  // All have used them.
  }
  c[row * n + col] = sum;
}

// The same job, as one thread would do it.
__device__ void serial(const float* a,
                       const float* b, float* c,
                       int n) {
  for (int row = 0; row < n; row++)
    for (int col = 0; col < n; col++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + col];
      c[row * n + col] = sum;
    }
}
