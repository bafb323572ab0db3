__global__ void copy(const int* in, int* out,
                     int n) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  int threads = blockDim.x * gridDim.x;
  for (int i = id; i < n; i += threads)
    out[i] = in[i];
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n) {
  for (int i = 0; i < n; i++)
    out[i] = in[i];
}
