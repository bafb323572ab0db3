// The same job, as one thread would do it.
__device__ void serial(const float* in,
                       const float* gain,
                       const float* bias,
                       float* out, int n,
                       int rows) {
  for (int row = 0; row < rows * n; row += n) {
    float mean = 0, squares = 0;
    for (int i = 0; i < n; i++)
      mean += in[row + i];
    mean /= n;
    for (int i = 0; i < n; i++) {
      float d = in[row + i] - mean;
      squares += d * d;
    }
    float scale = rsqrtf(squares / n + 1e-5f);
    for (int i = 0; i < n; i++)
      out[row + i] =
          (in[row + i] - mean) * scale * gain[i] +
          bias[i];
  }
}
