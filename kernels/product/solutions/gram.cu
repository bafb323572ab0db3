__global__ void gram(const int* a, int* c,
                     int n) {
  __shared__ int u[16][16], v[16][17];
  int tx = threadIdx.x, ty = threadIdx.y;
  int left = blockIdx.x * 16;
  int row = blockIdx.y * 16 + ty;
  int sum = 0;
  for (int at = 0; at < n; at += 16) {
    u[ty][tx] = a[row * n + at + tx];
    v[ty][tx] = a[(left + ty) * n + at + tx];
    __syncthreads();
    for (int k = 0; k < 16; k++)
      sum += u[ty][k] * v[tx][k];
    __syncthreads();
  }
  c[row * n + left + tx] = sum;
}

// The same job, as one thread would do it.
__device__ void serial(const int* a, int* c,
                       int n) {
  for (int p = 0; p < n * n; p++) {
    int sum = 0;
    for (int k = 0; k < n; k++)
      sum += a[p / n * n + k] * a[p % n * n + k];
    c[p] = sum;
  }
}
