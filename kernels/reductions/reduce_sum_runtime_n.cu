// Leaves the sum of x[0..n-1] in x[0].
// Every thread of the block calls it, with its
// index as i. It needs n / 2 threads or more.
__device__ void sum_reduce(int n, int i,
                           float* x) {
  __syncthreads();
  for (int left = n; left > 1; left -= left / 2) {
    int far = i + left - left / 2;
    if (far < left) x[i] += x[far];
    __syncthreads();
  }
}

__global__ void sum(const float* in, float* out,
                    int n) {
  extern __shared__ float x[];
  int t = threadIdx.x, k = blockDim.x;
  if (t < n) x[t] = in[t];
  if (t + k < n) x[t + k] = in[t + k];
  sum_reduce(n, t, x);
  if (t == 0) out[0] = x[0];
}

// The same job, as one thread would do it.
__device__ void serial(const float* in,
                       float* out, int n) {
  float result = in[0];
  for (int i = 1; i < n; i++)
    result += in[i];
  out[0] = result;
}
