__global__ void differences(const int* in,
                            int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i + 1 < n) out[i] = in[i + 1] - in[i];
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n) {
  for (int i = 0; i + 1 < n; i++)
    out[i] = in[i + 1] - in[i];
}
