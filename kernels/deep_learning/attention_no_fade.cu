// A block has T threads, each with one query.
template <int D, int T>
__global__ void attend(const float* q,
                       const float* k,
                       const float* v, float* out,
                       int n) {
  __shared__ float tk[T * D], tv[T * D];
  int t = threadIdx.x, i = blockIdx.x * T + t;
  float own[D], mix[D] = {};
  float top = -1e30f, sum = 0;
  for (int c = 0; c < D; c++)
    own[c] = q[i * D + c] / sqrtf(D);

  for (int at = 0; at < n; at += T) {
    for (int e = t; e < T * D; e += T) {
      tk[e] = k[at * D + e];
      tv[e] = v[at * D + e];
    }
    __syncthreads();  // The tiles are full.
    for (int j = 0; j < T; j++) {
      float s = 0;
      for (int c = 0; c < D; c++)
        s += own[c] * tk[j * D + c];
      float now = fmaxf(top, s);
      float fade = expf(top - now);
      float w = expf(s - now);
      top = now;
      sum = sum * fade + w;
      for (int c = 0; c < D; c++)
        mix[c] += w * tv[j * D + c];
    }
    __syncthreads();
  }
  for (int c = 0; c < D; c++)
    out[i * D + c] = mix[c] / sum;
}
