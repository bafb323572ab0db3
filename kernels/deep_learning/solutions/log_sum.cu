__global__ void logSum(const float* in,
                       float* out, int n,
                       int rows) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= rows) return;
  const float* x = in + r * n;
  float top = x[0], sum = 0;
  for (int j = 1; j < n; j++)
    top = fmaxf(top, x[j]);
  for (int j = 0; j < n; j++)
    sum += expf(x[j] - top);
  out[r] = top + logf(sum);
}

// The same job, as one thread would do it.
__device__ void serial(const float* in,
                       float* out, int n,
                       int rows) {
  for (int r = 0; r < rows; r++, in += n) {
    float top = -1e30f, sum = 0;
    for (int j = 0; j < n; j++)
      top = fmaxf(top, in[j]);
    for (int j = 0; j < n; j++)
      sum += expf(in[j] - top);
    out[r] = top + logf(sum);
  }
}
