__global__ void add(const int* a, const int* b,
                    int* c, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= rows || col >= cols) return;
  int i = row * cols + col;
  c[i] = a[i] + b[i];
}

// The same job, as one thread would do it.
__device__ void serial(const int* a, const int* b,
                       int* c, int rows,
                       int cols) {
  for (int i = 0; i < rows * cols; i++)
    c[i] = a[i] + b[i];
}
