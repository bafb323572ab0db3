__global__ void square(const int* in, int* out,
                       int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * in[i];
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n) {
  for (int i = 0; i < n; i++)
    out[i] = in[i] * in[i];
}
