// b is a power of two.
__global__ void sum(const int* in, int* out,
                    int n) {
  extern __shared__ int x[];
  int t = threadIdx.x, b = blockDim.x;
  int i = blockIdx.x * 2 * b + t;
  int v = i < n ? in[i] : 0;
  if (i + b < n) v += in[i + b];
  x[t] = v;
  __syncthreads();
  for (int s = b / 2; s > 0; s /= 2) {
    if (t < s) x[t] += x[t + s];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = x[0];
}
