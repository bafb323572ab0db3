__global__ void blur(const unsigned char* in,
                     unsigned char* out,
                     int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int sum = 0;
  for (int j = -1; j < 2; j++)
    for (int i = -1; i < 2; i++) {
      int u = min(max(x + i, 0), width - 1);
      int v = min(max(y + j, 0), height - 1);
      sum += in[v * width + u];
    }
  out[y * width + x] = sum / 9;
}

// The same job, as one thread would do it.
__device__ void serial(const unsigned char* in,
                       unsigned char* out,
                       int width, int height) {
  for (int p = 0; p < width * height; p++) {
    int sum = 0;
    for (int k = 0; k < 9; k++) {
      int u = max(p % width + k % 3 - 1, 0);
      int v = max(p / width + k / 3 - 1, 0);
      sum += in[min(v, height - 1) * width +
                min(u, width - 1)];
    }
    out[p] = sum / 9;
  }
}
