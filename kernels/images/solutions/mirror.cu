__global__ void mirror(const unsigned char* in,
                       unsigned char* out,
                       int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int to = y * width + x;
  int from = y * width + width - 1 - x;
  for (int c = 0; c < 3; c++)
    out[3 * to + c] = in[3 * from + c];
}

// The same job, as one thread would do it.
__device__ void serial(const unsigned char* in,
                       unsigned char* out,
                       int width, int height) {
  for (int y = 0; y < height; y++)
    for (int b = 0; b < 3 * width; b++) {
      int from = 3 * (width - 1 - b / 3) + b % 3;
      out[3 * width * y + b] =
          in[3 * width * y + from];
    }
}
