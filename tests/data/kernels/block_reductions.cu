// Each block leaves its result in out[blockIdx.x].
__global__ void sum(const int* in, int* out, int n) {
  extern __shared__ int part[];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  part[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) part[t] += part[t + half];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = part[0];
}

// The loser of a comparison is never copied, and a winner that is in place is not written.
__global__ void maximum(const int* in, int* out, int* where, int n) {
  __shared__ int best[64], at[64];
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  best[t] = i < n ? in[i] : -1;
  at[t] = i;
  __syncthreads();
  for (int half = 32; half > 0; half /= 2) {
    if (t < half && best[t + half] > best[t]) {
      best[t] = best[t + half];
      at[t] = at[t + half];
    }
    __syncthreads();
  }
  if (t == 0) {
    out[blockIdx.x] = best[0];
    where[blockIdx.x] = at[0];
  }
}
