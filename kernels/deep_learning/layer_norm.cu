// A block of 8 lanes has one row. A real kernel
// would use all 32.
constexpr unsigned kLanes = 0xff;

__device__ float sumOfLanes(float v) {
  for (int s = 4; s > 0; s /= 2)
    v += __shfl_xor_sync(kLanes, v, s);
  return v;
}

__global__ void normalise(const float* in,
                          const float* gain,
                          const float* bias,
                          float* out, int n) {
  int t = threadIdx.x, row = blockIdx.x * n;
  float sum = 0, squares = 0;
  for (int i = t; i < n; i += 8)
    sum += in[row + i];
  float mean = sumOfLanes(sum) / n;

  for (int i = t; i < n; i += 8) {
    float d = in[row + i] - mean;
    squares += d * d;
  }
  float variance = sumOfLanes(squares) / n;

  float scale = rsqrtf(variance + 1e-5f);
  for (int i = t; i < n; i += 8) {
    float z = (in[row + i] - mean) * scale;
    out[row + i] = z * gain[i] + bias[i];
  }
}
