__global__ void fill(int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = i;
}

// The same job, as one thread would do it.
__device__ void fill_serial(int* out, int n) {
  for (int i = 0; i < n; i++)
    out[i] = i;
}
