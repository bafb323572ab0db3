// 32 x 4 threads make 32 x 32 results.
__global__ void matmul(const float* a,
                       const float* b, float* c,
                       int n) {
  __shared__ float ta[32][32], tb[32][32];
  int x = threadIdx.x, y = 8 * threadIdx.y;
  int col = blockIdx.x * 32 + x;
  int top = blockIdx.y * 32;
  float sum[8] = {};
  for (int at = 0; at < n; at += 32) {
    for (int i = 0; i < 8; i++) {
      int r = y + i;
      ta[r][x] = a[(top + r) * n + at + x];
      tb[r][x] = b[(at + r) * n + col];
    }
    __syncthreads();
    for (int k = 0; k < 32; k++) {
      float v = tb[k][x];  // Used 8 times.
      for (int i = 0; i < 8; i++)
        sum[i] += ta[y + i][k] * v;
    }
    __syncthreads();
  }
  for (int i = 0; i < 8; i++)
    c[(top + y + i) * n + col] = sum[i];
}
