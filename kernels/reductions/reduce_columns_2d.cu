// Leaves the sum of column j in x[0][j]. Every
// thread of the block calls it. A column needs
// m / 2 threads or more, numbered by i.
template <int m, int w>
__device__ void sum_columns(int i, int j,
                            float x[m][w]) {
  __syncthreads();
  for (int left = m; left > 1; left -= left / 2) {
    int far = i + left - left / 2;
    if (far < left) x[i][j] += x[far][j];
    __syncthreads();
  }
}

// A block takes w columns.
template <int m, int w>
__global__ void columns(const float* in,
                        float* out, int n) {
  __shared__ float x[m][w];
  int i = threadIdx.y, j = threadIdx.x;
  int col = blockIdx.x * w + j;
  for (int r = i; r < m; r += blockDim.y)
    x[r][j] = col < n ? in[r * n + col] : 0;
  sum_columns<m, w>(i, j, x);
  if (i == 0 && col < n) out[col] = x[0][j];
}

// The same job, as one thread would do it.
__device__ void serial(const float* in,
                       float* out, int m, int n) {
  for (int col = 0; col < n; col++) {
    float sum = 0;
    for (int r = 0; r < m; r++)
      sum += in[r * n + col];
    out[col] = sum;
  }
}
