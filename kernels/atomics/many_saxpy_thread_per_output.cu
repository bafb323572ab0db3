__global__ void saxpy(const float* a,
                      const float* b, float* r,
                      int n, int m) {
  int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j >= m) return;
  float sum = r[j];
  for (int i = 0; i < n; i++)
    sum += a[i * m + j] * b[i];
  r[j] = sum;
}

// The CPU loop that is being ported.
__device__ void serial(const float* a,
                       const float* b, float* r,
                       int n, int m) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      r[j] += a[i * m + j] * b[i];
}
