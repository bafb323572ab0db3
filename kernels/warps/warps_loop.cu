__global__ void split(const int* in, int* out) {
  int t = threadIdx.x;
  int x = in[t], halvings = 0;
  while (x > 1) {
    x /= 2;
    halvings++;
  }
  out[t] = halvings;
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n) {
  for (int i = 0; i < n; i++)
    out[i] = 31 - __clz(in[i]);
}
