template <typename T, int kThreads>
__global__ void scan(const T* in, T* out) {
  __shared__ T values[kThreads];
  int t = threadIdx.x, i = blockIdx.x * kThreads + t;
  values[t] = in[i];
  __syncthreads();
  for (int offset = 1; offset < kThreads; offset *= 2) {
    T left = t >= offset ? values[t - offset] : T(0);
    __syncthreads();
    values[t] += left;
    __syncthreads();
  }
  out[i] = values[t];
}
