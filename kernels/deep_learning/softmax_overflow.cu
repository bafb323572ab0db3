// A block of 8 lanes has one row. A real kernel
// would use all 32.
constexpr unsigned kLanes = 0xff;

__device__ float sumOfLanes(float v) {
  for (int s = 4; s > 0; s /= 2)
    v += __shfl_xor_sync(kLanes, v, s);
  return v;
}

__global__ void softmax(const float* in,
                        float* out, int n) {
  int t = threadIdx.x, row = blockIdx.x * n;
  float sum = 0;
  for (int i = t; i < n; i += 8)
    sum += expf(in[row + i]);
  sum = sumOfLanes(sum);

  for (int i = t; i < n; i += 8)
    out[row + i] = expf(in[row + i]) / sum;
}
