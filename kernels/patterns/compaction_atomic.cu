__global__ void compact(const int* in, int* out,
                        int* count, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && in[i] > 0) {
    int place = atomicAdd(count, 1);
    out[place] = in[i];
  }
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int* count, int n) {
  int kept = 0;
  for (int i = 0; i < n; i++) {
    if (in[i] > 0) out[kept++] = in[i];
  }
  *count = kept;
}
