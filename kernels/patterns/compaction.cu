// One block of n threads keeps what is above 0.
__global__ void compact(const int* in, int* out,
                        int* count, int n) {
  extern __shared__ int kept[];
  int t = threadIdx.x, v = in[t];
  kept[t] = v > 0;

  for (int s = 1; s < n; s *= 2) {
    __syncthreads();
    int left = t >= s ? kept[t - s] : 0;
    __syncthreads();
    kept[t] += left;
  }

  // kept[t] counts this element too.
  if (v > 0) out[kept[t] - 1] = v;
  if (t == n - 1) *count = kept[t];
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
