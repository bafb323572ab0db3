__global__ void count(const int* in, int* bins,
                      int n) {
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  __shared__ int own[10];
  if (t < 10) own[t] = 0;
  __syncthreads();
  if (i < n) atomicAdd(&own[in[i]], 1);
  __syncthreads();
  if (t < 10) atomicAdd(&bins[t], own[t]);
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* bins,
                       int n) {
  for (int i = 0; i < n; i++)
    bins[in[i]]++;
}
