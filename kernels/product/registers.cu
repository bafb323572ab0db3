// 16 x 16 threads make 64 x 64 results.
__global__ void matmul(const float* a,
                       const float* b, float* c,
                       int n) {
  __shared__ float ta[64][16], tb[16][64];
  int x = threadIdx.x, y = threadIdx.y;
  int left = blockIdx.x * 64;
  int top = blockIdx.y * 64;
  float sum[4][4] = {}, u[4], v[4];
  for (int at = 0; at < n; at += 16) {
    for (int i = 0; i < 64; i += 16) {
      ta[y + i][x] =
          a[(top + y + i) * n + at + x];
      tb[y][x + i] =
          b[(at + y) * n + left + x + i];
    }
    __syncthreads();
    for (int k = 0; k < 16; k++) {
      for (int i = 0; i < 4; i++) {
        u[i] = ta[y + 16 * i][k];
        v[i] = tb[k][x + 16 * i];
      }
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
          sum[i][j] += u[i] * v[j];
    }
    __syncthreads();
  }
  c += (top + y) * n + left + x;
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++)
      c[16 * (i * n + j)] = sum[i][j];
}
