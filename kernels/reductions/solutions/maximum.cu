#include <limits.h>

// x has a place for each thread, and b is a
// power of two.
__global__ void warmest(const int* in, int* out,
                        int n) {
  extern __shared__ int x[];
  int t = threadIdx.x, b = blockDim.x;
  int i = blockIdx.x * b + t;
  x[t] = i < n ? in[i] : INT_MIN;
  __syncthreads();
  for (int s = b / 2; s > 0; s /= 2) {
    if (t < s) x[t] = max(x[t], x[t + s]);
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = x[0];
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n, int b) {
  for (int i = 0; i < n; i++)
    out[i / b] =
        i % b ? max(out[i / b], in[i]) : in[i];
}
