__global__ void split(const int* in, int* out,
                      int run) {
  int t = threadIdx.x;
  int x = in[t];
  if (t / run % 2 == 0) {
    x = 2 * x;
  } else {
    x = x + 100;
  }
  out[t] = x;
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int run, int n) {
  for (int i = 0; i < n; i++)
    out[i] = i / run % 2 == 0 ? 2 * in[i]
                              : in[i] + 100;
}
