// Four floats side by side, as one value.
#define FOUR(x) (*(float4*)&(x))

__global__ void matmul(const float* a,
                       const float* b, float* c,
                       int n) {
  // Only the first of each pair is used.
  __shared__ __align__(16) float ta[2][16][64];
  __shared__ __align__(16) float tb[2][16][64];
  int x = threadIdx.x, y = threadIdx.y;
  int t = 16 * y + x, r = t / 4, q = t % 4 * 4;
  int left = blockIdx.x * 64;
  int top = blockIdx.y * 64;
  a += (top + r) * n + q;
  b += y * n + left + 4 * x;
  __align__(16) float sum[4][4] = {}, u[4], v[4];

  float4 nextA = FOUR(*a), nextB = FOUR(*b);
  for (int at = 0; at < n; at += 16) {
    int p = 0;
    FOUR(u) = nextA;
    for (int i = 0; i < 4; i++)
      ta[p][q + i][r] = u[i];
    FOUR(tb[p][y][4 * x]) = nextB;
    __syncthreads();  // The only barrier.

    // These are on their way during the sums.
    if (at + 16 < n) {
      nextA = FOUR(a[at + 16]);
      nextB = FOUR(b[(at + 16) * n]);
    }
    for (int k = 0; k < 16; k++) {
      FOUR(u) = FOUR(ta[p][k][4 * y]);
      FOUR(v) = FOUR(tb[p][k][4 * x]);
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
          sum[i][j] += u[i] * v[j];
    }
  }
  c += (top + 4 * y) * n + left + 4 * x;
  for (int i = 0; i < 4; i++)
    FOUR(c[i * n]) = FOUR(sum[i]);
}
