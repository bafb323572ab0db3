__global__ void saxpy(const float* a,
                      const float* b, float* r,
                      int n, int m) {
  extern __shared__ float part[];
  int t = threadIdx.x, j = blockIdx.x;
  float sum = 0;
  for (int i = t; i < n; i += blockDim.x)
    sum += a[i * m + j] * b[i];
  part[t] = sum;
  __syncthreads();
  for (int k = blockDim.x; k > 1; k -= k / 2) {
    if (t < k / 2) part[t] += part[t + k - k / 2];
    __syncthreads();
  }
  if (t == 0) r[j] += part[0];
}

// The CPU loop that is being ported.
__device__ void serial(const float* a,
                       const float* b, float* r,
                       int n, int m) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      r[j] += a[i * m + j] * b[i];
}
