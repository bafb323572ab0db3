__global__ void transposed(const int* start,
                           const int* column,
                           const int* value,
                           const int* x, int* y,
                           int n) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= n) return;
  for (int e = start[r]; e < start[r + 1]; e++)
    atomicAdd(&y[column[e]], value[e] * x[r]);
}

// The same job, as one thread would do it.
__device__ void serial(const int* start,
                       const int* column,
                       const int* value,
                       const int* x, int* y,
                       int n) {
  for (int e = 0, r = 0; e < start[n]; e++) {
    while (e >= start[r + 1])
      r++;
    y[column[e]] += value[e] * x[r];
  }
}
