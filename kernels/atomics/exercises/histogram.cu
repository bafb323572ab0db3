__global__ void count(const int* in, int* bins,
                      int n) {
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  if (i < n) atomicAdd(&bins[in[i]], 1);
}
