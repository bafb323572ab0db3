// A block of 4 lanes shares one row.
__global__ void multiply(const int* start,
                         const int* column,
                         const float* value,
                         const float* x, float* y,
                         int n) {
  int row = blockIdx.x, t = threadIdx.x;
  int first = start[row], end = start[row + 1];
  float sum = 0;
  for (int e = first + t; e < end; e += 4)
    sum += value[e] * x[column[e]];
  sum += __shfl_xor_sync(0xf, sum, 2);
  sum += __shfl_xor_sync(0xf, sum, 1);
  if (t == 0) y[row] = sum;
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
