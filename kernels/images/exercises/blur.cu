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
      int v = min(max(y + j, 0), width - 1);
      sum += in[v * height + u];
    }
  out[y * width + x] = sum / 9;
}
