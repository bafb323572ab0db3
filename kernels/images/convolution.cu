using byte = unsigned char;

// They add up to 0, so only edges are left.
__constant__ int weight[3][3] = {
    {-1, -1, -1}, {-1, 8, -1}, {-1, -1, -1}};

__global__ void edges(const byte* in, byte* out,
                      int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  int sum = 0;
  for (int j = 0; j < 3; j++)
    for (int i = 0; i < 3; i++) {
      int u = x + i - 1, v = y + j - 1;
      // Past the edge, take the nearest pixel.
      u = min(max(u, 0), width - 1);
      v = min(max(v, 0), height - 1);
      sum += weight[j][i] * in[v * width + u];
    }
  out[y * width + x] = min(abs(sum), 255);
}
