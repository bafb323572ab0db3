// One block of n / 2 threads. n is a power of 2.
__global__ void scan(const int* in, int* out,
                     int n) {
  extern __shared__ int x[];
  int t = threadIdx.x, half = n / 2;
  x[t] = in[t];
  x[t + half] = in[t + half];

  // Up: sum pairs, then fours, and so on.
  for (int s = 1; s < n; s *= 2) {
    __syncthreads();
    int j = 2 * s * (t + 1) - 1;
    if (j < n) x[j] += x[j - s];
  }

  __syncthreads();
  out[t] = x[t];
  out[t + half] = x[t + half];
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n) {
  int total = 0;
  for (int i = 0; i < n; i++)
    out[i] = total += in[i];
}
