template <int b, int s>
__device__ void fold(int* x, int t) {
  if constexpr (s < b) {
    if (t < s) x[t] += x[t + s];
    __syncthreads();
  }
}

// b is a power of two, from 64.
template <int b>
__global__ void sum(const int* in, int* out,
                    int n) {
  __shared__ int x[b];
  int t = threadIdx.x;
  int i = blockIdx.x * b + t, v = 0;
  for (; i < n; i += b * gridDim.x)
    v += in[i];
  x[t] = v;
  __syncthreads();
  fold<b, 512>(x, t);
  fold<b, 256>(x, t);
  fold<b, 128>(x, t);
  fold<b, 64>(x, t);
  if (t >= 32) return;
  v = x[t] + x[t + 32];
  v += __shfl_down_sync(~0u, v, 16);
  v += __shfl_down_sync(~0u, v, 8);
  v += __shfl_down_sync(~0u, v, 4);
  v += __shfl_down_sync(~0u, v, 2);
  v += __shfl_down_sync(~0u, v, 1);
  if (t == 0) out[blockIdx.x] = v;
}
