using byte = unsigned char;

__global__ void toGrey(const byte* rgb,
                       byte* grey, int width,
                       int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  int i = y * width + x;
  int r = rgb[i];
  int g = rgb[i + 1];
  int b = rgb[i + 2];
  int sum = 3 * r + 6 * g + b;
  grey[i] = sum / 10;
}

// The same job, as one thread would do it.
__device__ void serial(const byte* rgb,
                       byte* grey, int width,
                       int height) {
  for (int i = 0; i < width * height; i++) {
    const byte* p = rgb + 3 * i;
    grey[i] = (3 * p[0] + 6 * p[1] + p[2]) / 10;
  }
}
