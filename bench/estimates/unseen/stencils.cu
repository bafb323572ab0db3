#ifndef TILE
#define TILE 16
#endif

// Averages each sample with its neighbours within a radius, repeating the samples at the ends.
__global__ void moving_average(const float* in, float* out, int radius, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0.0f;
  for (int d = -radius; d <= radius; d++) sum += in[min(max(i + d, 0), n - 1)];
  out[i] = sum / (2 * radius + 1);
}

// Finds the strength of the edges in a grey picture with the Sobel operator, repeating the pixels at the border.
__global__ void sobel(const unsigned char* in, unsigned char* out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int l = max(x - 1, 0), r = min(x + 1, width - 1);
  const unsigned char* up = in + max(y - 1, 0) * width;
  const unsigned char* mid = in + y * width;
  const unsigned char* down = in + min(y + 1, height - 1) * width;
  int gx = up[r] + 2 * mid[r] + down[r] - up[l] - 2 * mid[l] - down[l];
  int gy = down[l] + 2 * down[x] + down[r] - up[l] - 2 * up[x] - up[r];
  out[y * width + x] = min(abs(gx) + abs(gy), 255);
}

// Applies the Sobel operator through a shared tile with a halo, with blocks of TILE by TILE threads.
__global__ void sobel_halo(const unsigned char* in, unsigned char* out, int width, int height) {
  __shared__ int p[TILE + 2][TILE + 2];
  int tx = threadIdx.x, ty = threadIdx.y;
  int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  for (int i = ty * TILE + tx; i < (TILE + 2) * (TILE + 2); i += TILE * TILE) {
    int r = i / (TILE + 2), c = i % (TILE + 2);
    p[r][c] = in[min(max(top + r - 1, 0), height - 1) * width + min(max(left + c - 1, 0), width - 1)];
  }
  __syncthreads();
  if (left + tx >= width || top + ty >= height) return;
  int gx = p[ty][tx + 2] + 2 * p[ty + 1][tx + 2] + p[ty + 2][tx + 2] - p[ty][tx] - 2 * p[ty + 1][tx] - p[ty + 2][tx];
  int gy = p[ty + 2][tx] + 2 * p[ty + 2][tx + 1] + p[ty + 2][tx + 2] - p[ty][tx] - 2 * p[ty][tx + 1] - p[ty][tx + 2];
  out[(top + ty) * width + left + tx] = min(abs(gx) + abs(gy), 255);
}

// Takes one step of the wave equation inside a cube, with one thread for each cell.
__global__ void wave_cells(const float* past, const float* now, float* next, float speed, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < 1 || y < 1 || z < 1 || x >= n - 1 || y >= n - 1 || z >= n - 1) return;
  int i = (z * n + y) * n + x;
  float around = now[i - 1] + now[i + 1] + now[i - n] + now[i + n] + now[i - n * n] + now[i + n * n];
  next[i] = 2.0f * now[i] - past[i] + speed * (around - 6.0f * now[i]);
}

// Takes one step of the wave equation inside a cube. Each thread walks along z with three cells in registers.
__global__ void wave_pencils(const float* past, const float* now, float* next, float speed, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  float below = now[y * n + x];
  float here = now[(n + y) * n + x];
  for (int z = 1; z < n - 1; z++) {
    int i = (z * n + y) * n + x;
    float above = now[i + n * n];
    float around = now[i - 1] + now[i + 1] + now[i - n] + now[i + n] + below + above;
    next[i] = 2.0f * here - past[i] + speed * (around - 6.0f * here);
    below = here;
    here = above;
  }
}
