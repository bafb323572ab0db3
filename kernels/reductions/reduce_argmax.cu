// Leaves the largest of x[0..n-1] in x[0], and
// its position in at[0]. The first wins a tie.
// Every thread of the block calls it, with its
// index as i. It needs n / 2 threads or more.
template <int n>
__device__ void argmax_reduce(int i, float* x,
                              int* at) {
  __syncthreads();
  for (int left = n; left > 1; left -= left / 2) {
    int far = i + left - left / 2;
    if (far < left) {
      float a = x[i], b = x[far];
      if (b > a || (b == a && at[far] < at[i])) {
        x[i] = b;
        at[i] = at[far];
      }
    }
    __syncthreads();
  }
}

template <int n>
__global__ void argmax(const float* in,
                       float* out, int* index) {
  __shared__ float x[n];
  __shared__ int at[n];
  int t = threadIdx.x;
  for (int j = t; j < n; j += blockDim.x) {
    x[j] = in[j];
    at[j] = j;
  }
  argmax_reduce<n>(t, x, at);
  if (t == 0) {
    out[0] = x[0];
    index[0] = at[0];
  }
}

// The same job, as one thread would do it.
__device__ void serial(const float* in,
                       float* out, int* index,
                       int n) {
  int best = 0;
  for (int i = 1; i < n; i++)
    if (in[i] > in[best]) best = i;
  out[0] = in[best];
  index[0] = best;
}
