#ifndef RADIUS
#define RADIUS 2
#endif
#ifndef TILE
#define TILE 16
#endif

// Filters a signal with 2 * radius + 1 weights, taking samples beyond its ends as zero.
__global__ void filter_1d(const float* in, const float* weights, float* out, int n, int radius) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0.0f;
  for (int k = -radius; k <= radius; k++) {
    if (i + k >= 0 && i + k < n) sum += in[i + k] * weights[k + radius];
  }
  out[i] = sum;
}

// Does the same as filter_1d through blockDim.x + 2 * radius shared floats.
__global__ void filter_1d_shared(const float* in, const float* weights, float* out, int n, int radius) {
  extern __shared__ float window[];
  int first = blockIdx.x * blockDim.x;
  for (int k = threadIdx.x; k < blockDim.x + 2 * radius; k += blockDim.x) {
    int j = first + k - radius;
    window[k] = j >= 0 && j < n ? in[j] : 0.0f;
  }
  __syncthreads();
  int i = first + threadIdx.x;
  if (i >= n) return;
  float sum = 0.0f;
  for (int k = 0; k <= 2 * radius; k++) sum += window[threadIdx.x + k] * weights[k];
  out[i] = sum;
}

// Filters a picture with a square of weights, taking pixels beyond its edges as zero.
__global__ void filter_2d(const float* in, const float* weights, float* out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float sum = 0.0f;
  for (int dy = -RADIUS; dy <= RADIUS; dy++) {
    for (int dx = -RADIUS; dx <= RADIUS; dx++) {
      if (y + dy >= 0 && y + dy < height && x + dx >= 0 && x + dx < width) {
        sum += in[(y + dy) * width + x + dx] * weights[(dy + RADIUS) * (2 * RADIUS + 1) + dx + RADIUS];
      }
    }
  }
  out[y * width + x] = sum;
}

// Does the same as filter_2d through a shared tile with a halo, with blocks of TILE by TILE threads.
__global__ void filter_2d_tiled(const float* in, const float* weights, float* out, int width, int height) {
  __shared__ float tile[TILE + 2 * RADIUS][TILE + 2 * RADIUS];
  int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  for (int r = threadIdx.y; r < TILE + 2 * RADIUS; r += TILE) {
    for (int c = threadIdx.x; c < TILE + 2 * RADIUS; c += TILE) {
      int y = top + r - RADIUS, x = left + c - RADIUS;
      tile[r][c] = y >= 0 && y < height && x >= 0 && x < width ? in[y * width + x] : 0.0f;
    }
  }
  __syncthreads();
  int x = left + threadIdx.x, y = top + threadIdx.y;
  if (x >= width || y >= height) return;
  float sum = 0.0f;
  for (int r = 0; r <= 2 * RADIUS; r++) {
    for (int c = 0; c <= 2 * RADIUS; c++)
      sum += tile[threadIdx.y + r][threadIdx.x + c] * weights[r * (2 * RADIUS + 1) + c];
  }
  out[y * width + x] = sum;
}

// Takes one step of the heat equation inside a cube of side n, with one thread for each point.
__global__ void heat_3d(const float* in, float* out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < 1 || y < 1 || z < 1 || x >= n - 1 || y >= n - 1 || z >= n - 1) return;
  int i = (z * n + y) * n + x;
  out[i] = 0.4f * in[i] + 0.1f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
}
