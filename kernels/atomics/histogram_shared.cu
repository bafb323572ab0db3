// It needs 4 threads or more.
__global__ void count(const int* in, int* bins,
                      int n) {
  __shared__ int own[4];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  if (t < 4) own[t] = 0;
  __syncthreads();
  if (i < n) atomicAdd(&own[in[i]], 1);
  __syncthreads();
  if (t < 4) atomicAdd(&bins[t], own[t]);
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* bins,
                       int n) {
  for (int i = 0; i < n; i++)
    bins[in[i]]++;
}
