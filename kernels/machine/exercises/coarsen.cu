__global__ void distances(const int* x,
                          const int* c, int* y,
                          int n, int m) {
  int first =
      blockIdx.x * 2 * blockDim.x + threadIdx.x;
  for (int r = 0; r < 2; r++) {
    int i = first + r * blockDim.x;
    if (i >= n) return;
    int own = x[i], sum = 0;
    for (int j = 0; j < m; j++)
      sum += abs(own - c[j]);
    y[i] = sum;
  }
}
