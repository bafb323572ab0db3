// A race, a read of what nothing wrote, and a write out of bounds.
__global__ void shift(const float2* in, float* out) {
  __shared__ float tile[2][4];
  int t = threadIdx.x;
  if (t > 0) tile[t / 4][t % 4] = in[t].x;
  out[t - 1] = tile[(t + 1) % 8 / 4][(t + 1) % 4];
}
