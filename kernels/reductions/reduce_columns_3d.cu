// Leaves the sum over the first axis in
// x[0][j][k]. Every thread of the block calls it.
// Each sum needs m0 / 2 threads or more, numbered
// by i.
template <int m0, int w, int m2>
__device__ void sum_slices(int i, int j, int k,
                           float x[m0][w][m2]) {
  __syncthreads();
  for (int left = m0; left > 1;
       left -= left / 2) {
    int far = i + left - left / 2;
    if (far < left) x[i][j][k] += x[far][j][k];
    __syncthreads();
  }
}

// A block takes w rows of every slice.
template <int m0, int w, int m2>
__global__ void slices(const float* in,
                       float* out, int m1) {
  __shared__ float x[m0][w][m2];
  int i = threadIdx.z, j = threadIdx.y;
  int k = threadIdx.x, row = blockIdx.x * w + j;
  for (int s = i; s < m0; s += blockDim.z) {
    int from = (s * m1 + row) * m2 + k;
    x[s][j][k] = row < m1 ? in[from] : 0;
  }
  sum_slices<m0, w, m2>(i, j, k, x);
  if (i == 0 && row < m1)
    out[row * m2 + k] = x[0][j][k];
}

// The same job, as one thread would do it.
__device__ void serial(const float* in,
                       float* out, int m0, int m1,
                       int m2) {
  for (int at = 0; at < m1 * m2; at++) {
    float sum = 0;
    for (int s = 0; s < m0; s++)
      sum += in[s * m1 * m2 + at];
    out[at] = sum;
  }
}
