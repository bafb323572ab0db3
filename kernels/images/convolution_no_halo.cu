using byte = unsigned char;

// They add up to 0, so only edges are left.
__constant__ int weight[3][3] = {
    {-1, -1, -1}, {-1, 8, -1}, {-1, -1, -1}};

// A block has T x T threads.
template <int T>
__global__ void edges(const byte* in, byte* out,
                      int width, int height) {
  __shared__ byte tile[T + 2][T + 2];
  int tx = threadIdx.x, ty = threadIdx.y;
  int left = blockIdx.x * T, top = blockIdx.y * T;

  // Each thread loads one pixel.
  for (int j = ty; j < T; j += T)
    for (int i = tx; i < T; i += T) {
      int u = left + i - 1, v = top + j - 1;
      u = min(max(u, 0), width - 1);
      v = min(max(v, 0), height - 1);
      tile[j][i] = in[v * width + u];
    }
  __syncthreads();

  int x = left + tx, y = top + ty, sum = 0;
  if (x >= width || y >= height) return;
  for (int j = 0; j < 3; j++)
    for (int i = 0; i < 3; i++)
      sum += weight[j][i] * tile[ty + j][tx + i];
  out[y * width + x] = min(abs(sum), 255);
}
