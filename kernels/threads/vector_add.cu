__global__ void add(const int* a, const int* b,
                    int* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

// The same job, as one thread would do it.
__device__ void serial(const int* a, const int* b,
                       int* c, int n) {
  for (int i = 0; i < n; i++)
    c[i] = a[i] + b[i];
}
