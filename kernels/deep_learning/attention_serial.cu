// The same job, as one thread would do it.
__device__ float scoreOf(const float* query,
                         const float* key,
                         int d) {
  float dot = 0;
  for (int c = 0; c < d; c++)
    dot += query[c] * key[c];
  return dot / sqrtf(d);
}

__device__ void serial(const float* q,
                       const float* k,
                       const float* v, float* out,
                       int n, int d) {
  for (int i = 0; i < n * d; i += d) {
    float top = -1e30f, sum = 0;
    for (int j = 0; j < n * d; j += d)
      top = fmaxf(top, scoreOf(q + i, k + j, d));
    for (int c = 0; c < d; c++)
      out[i + c] = 0;
    for (int j = 0; j < n * d; j += d) {
      float w =
          expf(scoreOf(q + i, k + j, d) - top);
      sum += w;
      for (int c = 0; c < d; c++)
        out[i + c] += w * v[j + c];
    }
    for (int c = 0; c < d; c++)
      out[i + c] /= sum;
  }
}
