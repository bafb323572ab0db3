// The same job, as one thread would do it.
__device__ void serial(const float* in,
                       float* out, int n,
                       int rows) {
  for (int row = 0; row < rows * n; row += n) {
    float top = in[row], sum = 0;
    for (int i = 1; i < n; i++)
      top = fmaxf(top, in[row + i]);
    for (int i = 0; i < n; i++)
      sum += expf(in[row + i] - top);
    for (int i = 0; i < n; i++)
      out[row + i] =
          expf(in[row + i] - top) / sum;
  }
}
