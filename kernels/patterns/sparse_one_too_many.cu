__global__ void multiply(const int* start,
                         const int* column,
                         const float* value,
                         const float* x, float* y,
                         int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  int first = start[row], end = start[row + 1];
  float sum = 0;
  for (int e = first; e <= end; e++)
    sum += value[e] * x[column[e]];
  y[row] = sum;
}

// The same job, as one thread would do it.
__device__ void serial(const int* start,
                       const int* column,
                       const float* value,
                       const float* x, float* y,
                       int n) {
  for (int row = 0; row < n; row++) {
    y[row] = 0;
    for (int e = start[row]; e < start[row + 1];
         e++)
      y[row] += value[e] * x[column[e]];
  }
}
