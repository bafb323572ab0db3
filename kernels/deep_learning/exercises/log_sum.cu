__global__ void logSum(const float* in,
                       float* out, int n,
                       int rows) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= rows) return;
  const float* x = in + r * n;
  float top = 0, sum = 0;
  for (int j = 0; j < n; j++)
    top = fmaxf(top, x[j]);
  for (int j = 0; j < n; j++)
    sum += expf(x[j] - top);
  out[r] = top + logf(sum);
}
