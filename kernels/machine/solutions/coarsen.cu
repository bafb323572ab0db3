__global__ void distances(const int* x,
                          const int* c, int* y,
                          int n, int m) {
  int i =
      blockIdx.x * 2 * blockDim.x + threadIdx.x;
  int k = i + blockDim.x;
  if (i >= n) return;
  int u = x[i], v = x[min(k, n - 1)];
  int forU = 0, forV = 0;
  for (int j = 0; j < m; j++) {
    int each = c[j];
    forU += abs(u - each);
    forV += abs(v - each);
  }
  y[i] = forU;
  if (k < n) y[k] = forV;
}

// The same job, as one thread would do it.
__device__ void serial(const int* x, const int* c,
                       int* y, int n, int m) {
  for (int i = 0; i < n; i++) {
    y[i] = 0;
    for (int j = 0; j < m; j++)
      y[i] += abs(x[i] - c[j]);
  }
}
