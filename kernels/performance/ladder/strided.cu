// b is a power of two.
__global__ void sum(const int* in, int* out,
                    int n) {
  extern __shared__ int x[];
  int t = threadIdx.x, b = blockDim.x;
  int i = blockIdx.x * b + t;
  x[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int s = 1; s < b; s *= 2) {
    int j = 2 * s * t;
    if (j < b) x[j] += x[j + s];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = x[0];
}
