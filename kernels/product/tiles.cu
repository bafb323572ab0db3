__global__ void matmul(const float* a,
                       const float* b, float* c,
                       int n) {
  __shared__ float ta[16][16], tb[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  int col = blockIdx.x * 16 + x;
  int row = blockIdx.y * 16 + y;
  float sum = 0;
  for (int at = 0; at < n; at += 16) {
    ta[y][x] = a[row * n + at + x];
    tb[y][x] = b[(at + y) * n + col];
    __syncthreads();
    for (int k = 0; k < 16; k++)
      sum += ta[y][k] * tb[k][x];
    __syncthreads();
  }
  c[row * n + col] = sum;
}
