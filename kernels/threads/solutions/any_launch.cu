__global__ void bump(int* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (; i < n; i += blockDim.x * gridDim.x)
    data[i] += 1;
}

// The same job, as one thread would do it.
__device__ void serial(int* data, int n) {
  for (int i = 0; i < n; i++)
    data[i] += 1;
}
