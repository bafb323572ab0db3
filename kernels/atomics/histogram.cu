__global__ void count(const int* in, int* bins,
                      int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[in[i]], 1);
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* bins,
                       int n) {
  for (int i = 0; i < n; i++)
    bins[in[i]]++;
}
