// A block of 4 lanes has one row. A real kernel
// would use all 32.
constexpr unsigned kLanes = 0xf;

__device__ float maxOfLanes(float v) {
  for (int s = 2; s > 0; s /= 2)
    v = fmaxf(v, __shfl_xor_sync(kLanes, v, s));
  return v;
}

__device__ float sumOfLanes(float v) {
  for (int s = 2; s > 0; s /= 2)
    v += __shfl_xor_sync(kLanes, v, s);
  return v;
}

__global__ void softmax(const float* in,
                        float* out, int n) {
  int t = threadIdx.x, row = blockIdx.x * n;
  float own = -1e30f, sum = 0;
  for (int i = t; i < n; i += 4) {
    float x = in[row + i], now = fmaxf(own, x);
    sum += expf(x - now);
    own = now;
  }
  float top = maxOfLanes(own);
  sum = sumOfLanes(sum * expf(own - top));

  for (int i = t; i < n; i += 4)
    out[row + i] = expf(in[row + i] - top) / sum;
}
