__global__ void above(const int* in, int* count,
                      int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  bool keeps = i < n && in[i] > 0;
  unsigned votes = __ballot_sync(~0u, keeps);
  if (i % 32 == 0)
    atomicAdd(count, __popc(votes));
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* count,
                       int n) {
  for (int i = 0; i < n; i++)
    *count += in[i] > 0;
}
