// in has n + 2 elements.
__global__ void blur(const int* in, int* out,
                     int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = in[i] + in[i + 1] + in[i + 2];
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n) {
  for (int i = 0; i < n; i++)
    out[i] = in[i] + in[i + 1] + in[i + 2];
}
