// A block of 8 lanes has one row. A real kernel
// would use all 32.
constexpr unsigned kLanes = 0xff;

__device__ float maxOfLanes(float v) {
  for (int s = 4; s > 0; s /= 2)
    v = fmaxf(v, __shfl_xor_sync(kLanes, v, s));
  return v;
}

__device__ float sumOfLanes(float v) {
  for (int s = 4; s > 0; s /= 2)
    v += __shfl_xor_sync(kLanes, v, s);
  return v;
}

__global__ void softmax(const float* in,
                        float* out, int n) {
  int t = threadIdx.x, row = blockIdx.x * n;
  float own = -1e30f, sum = 0;
  for (int i = t; i < n; i += 8) {
    float x = in[row + i], now = fmaxf(own, x);
    sum += expf(x - now);
    own = now;
  }
  float top = maxOfLanes(own);
  sum = sumOfLanes(sum * expf(own - top));

  for (int i = t; i < n; i += 8)
    out[row + i] = expf(in[row + i] - top) / sum;
}
