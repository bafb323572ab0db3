// One block of n threads.
__global__ void scan(const int* in, int* out,
                     int n) {
  extern __shared__ int x[];
  int t = threadIdx.x;
  x[t] = in[t];
  for (int s = 1; s < n; s *= 2) {
    __syncthreads();
    int left = t >= s ? x[t - s] : 0;
    __syncthreads();
    if (t >= s) x[t] += left;
  }
  out[t] = x[t];
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n) {
  int total = 0;
  for (int i = 0; i < n; i++)
    out[i] = total += in[i];
}
