// Each thread has C places, and finds how far
// each is from the nearest of m shops.
template <int C>
__global__ void nearest(const float* place,
                        const float* shop,
                        float* far, int n,
                        int m) {
  int b = blockDim.x;
  int i = blockIdx.x * b + threadIdx.x;
  float at[C], best[C];
  for (int c = 0; c < C; c++) {
    at[c] = place[min(i + c * b, n - 1)];
    best[c] = 1e9f;
  }

  for (int j = 0; j < m; j++) {
    float s = shop[j];  // One load, C uses.
    for (int c = 0; c < C; c++)
      best[c] = fminf(best[c], fabsf(at[c] - s));
  }

  for (int c = 0; c < C; c++) {
    if (i + c * b < n) far[i + c * b] = best[c];
  }
}

// The same job, as one thread would do it.
__device__ void serial(const float* place,
                       const float* shop,
                       float* far, int n, int m) {
  for (int i = 0; i < n; i++) {
    far[i] = 1e9f;
    for (int j = 0; j < m; j++)
      far[i] = fminf(far[i],
                     fabsf(place[i] - shop[j]));
  }
}
