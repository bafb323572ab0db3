__global__ void saxpy(const float* a,
                      const float* b, float* r,
                      int n, int m) {
  int k = blockIdx.x * blockDim.x + threadIdx.x;
  if (k >= n * m) return;
  int i = k / m, j = k % m;
  float product = a[k] * b[i];
  atomicAdd(&r[j], product);
}

// The CPU loop that is being ported.
__device__ void serial(const float* a,
                       const float* b, float* r,
                       int n, int m) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      r[j] += a[i * m + j] * b[i];
}
