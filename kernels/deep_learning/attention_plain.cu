// How well query i matches key j.
template <int D>
__global__ void match(const float* q,
                      const float* k, float* s,
                      int n) {
  int j = blockIdx.x * blockDim.x + threadIdx.x;
  int i = blockIdx.y * blockDim.y + threadIdx.y;
  float dot = 0;
  for (int c = 0; c < D; c++)
    dot += q[i * D + c] * k[j * D + c];
  s[i * n + j] = dot / sqrtf(D);
}

// One warp turns a row of s into weights.
__global__ void softmax(float* s, int n) {
  int t = threadIdx.x, row = blockIdx.x * n;
  float top = -1e30f, sum = 0;
  for (int j = t; j < n; j += 32)
    top = fmaxf(top, s[row + j]);
  for (int m = 16; m > 0; m /= 2)
    top =
        fmaxf(top, __shfl_xor_sync(~0u, top, m));
  for (int j = t; j < n; j += 32)
    sum += expf(s[row + j] - top);
  for (int m = 16; m > 0; m /= 2)
    sum += __shfl_xor_sync(~0u, sum, m);
  for (int j = t; j < n; j += 32)
    s[row + j] = expf(s[row + j] - top) / sum;
}

// Row i of out is a blend of v's rows.
template <int D>
__global__ void blend(const float* s,
                      const float* v, float* out,
                      int n) {
  int c = threadIdx.x;
  int i = blockIdx.x * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int j = 0; j < n; j++)
    sum += s[i * n + j] * v[j * D + c];
  out[i * D + c] = sum;
}
