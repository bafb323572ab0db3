// Four floats side by side, as one value.
#define FOUR(x) (*(float4*)&(x))

__global__ void matmul(const float* a,
                       const float* b, float* c,
                       int n) {
  // ta holds its tile of a transposed.
  __shared__ __align__(16) float ta[16][64];
  __shared__ __align__(16) float tb[16][64];
  int x = threadIdx.x, y = threadIdx.y;
  int t = 16 * y + x, r = t / 4, q = t % 4 * 4;
  int left = blockIdx.x * 64;
  int top = blockIdx.y * 64;
  a += (top + r) * n + q;
  b += y * n + left + 4 * x;
  __align__(16) float sum[4][4] = {}, u[4], v[4];

  for (int at = 0; at < n; at += 16) {
    FOUR(u) = FOUR(a[at]);
    for (int i = 0; i < 4; i++)
      ta[q + i][r] = u[i];
    FOUR(tb[y][4 * x]) = FOUR(b[at * n]);
    __syncthreads();
    for (int k = 0; k < 16; k++) {
      FOUR(u) = FOUR(ta[k][4 * y]);
      FOUR(v) = FOUR(tb[k][4 * x]);
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
          sum[i][j] += u[i] * v[j];
    }
    __syncthreads();
  }
  c += (top + 4 * y) * n + left + 4 * x;
  for (int i = 0; i < 4; i++)
    FOUR(c[i * n]) = FOUR(sum[i]);
}
