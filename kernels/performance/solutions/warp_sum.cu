__global__ void sum(const int* in, int* out,
                    int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int v = i < n ? in[i] : 0;
  for (int s = 16; s > 0; s /= 2)
    v += __shfl_down_sync(~0u, v, s);
  if (i % 32 == 0 && i < n) out[i / 32] = v;
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n, int b) {
  for (int i = 0; i < n; i++)
    out[i / b] = in[i] + (i % b ? out[i / b] : 0);
}
