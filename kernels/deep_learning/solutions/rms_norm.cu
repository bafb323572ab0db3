__global__ void rmsNorm(const float* in,
                        const float* gain,
                        float* out, int n) {
  int t = threadIdx.x, first = blockIdx.x * n;
  float sum = 0;
  for (int j = t; j < n; j += 32) {
    float v = in[first + j];
    sum += v * v;
  }
  for (int s = 16; s > 0; s /= 2)
    sum += __shfl_xor_sync(~0u, sum, s);
  float root = sqrtf(sum / n + 0.001f);
  for (int j = t; j < n; j += 32)
    out[first + j] =
        in[first + j] / root * gain[j];
}

// The same job, as one thread would do it.
__device__ void serial(const float* in,
                       const float* gain,
                       float* out, int n,
                       int rows) {
  for (int r = 0; r < rows * n; r += n) {
    float sum = 0;
    for (int j = r; j < r + n; j++)
      sum += in[j] * in[j];
    float root = sqrtf(sum / n + 0.001f);
    for (int j = 0; j < n; j++)
      out[r + j] = in[r + j] / root * gain[j];
  }
}
