// One block of n threads sorts by one bit.
__global__ void split(const int* in, int* out,
                      int n, int bit) {
  extern __shared__ int ones[];
  int t = threadIdx.x, key = in[t];
  int one = key >> bit & 1;
  ones[t] = one;

  for (int s = 1; s < n; s *= 2) {
    __syncthreads();
    int left = t >= s ? ones[t - s] : 0;
    __syncthreads();
    ones[t] += left;
  }
  __syncthreads();

  int before = ones[t] - one;
  // The ones fill the array from its end.
  int place = one ? n - 1 - before : t - before;
  out[place] = key;
}

// The same job, as one thread would do it.
__device__ void serial(const int* keys,
                       int* sorted, int n) {
  for (int i = 0; i < n; i++) {
    int j = i;
    for (; j > 0 && sorted[j - 1] > keys[i]; j--)
      sorted[j] = sorted[j - 1];
    sorted[j] = keys[i];
  }
}
