// Products of matrices, and other kernels that mostly compute.
#include <mma.h>

#ifndef TILE
#define TILE 16
#endif

__global__ void product(const float* a, const float* b, float* c, int n) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

__global__ void product_by_rows(const float* a, const float* b, float* c, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

__global__ void product_in_place(const float* a, const float* b, float* c, int n) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  c[row * n + column] = 0;
  for (int k = 0; k < n; ++k) c[row * n + column] += a[row * n + k] * b[k * n + column];
}

__global__ void product_tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
  float sum = 0;
  for (int first = 0; first < n; first += TILE) {
    left[y][x] = a[row * n + first + x];
    right[y][x] = b[(first + y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

#ifndef SIDE
#define SIDE 4
#endif

// Each of 16 x 16 threads computes SIDE x SIDE results.
__global__ void product_registers(const float* a, const float* b, float* c, int n) {
  constexpr int kSpan = 16 * SIDE;
  __shared__ float left[kSpan][8], right[8][kSpan];
  int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * kSpan, side = blockIdx.x * kSpan;
  float sums[SIDE][SIDE] = {};
  for (int first = 0; first < n; first += 8) {
    for (int i = y * 16 + x; i < kSpan * 8; i += 256) {
      left[i / 8][i % 8] = a[(top + i / 8) * n + first + i % 8];
      right[i / kSpan][i % kSpan] = b[(first + i / kSpan) * n + side + i % kSpan];
    }
    __syncthreads();
    for (int k = 0; k < 8; ++k) {
      for (int i = 0; i < SIDE; ++i) {
        for (int j = 0; j < SIDE; ++j) sums[i][j] += left[y * SIDE + i][k] * right[k][x * SIDE + j];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < SIDE; ++i) {
    for (int j = 0; j < SIDE; ++j) c[(top + y * SIDE + i) * n + side + x * SIDE + j] = sums[i][j];
  }
}

__global__ void product_tensor(const half* a, const half* b, float* c, int n) {
  namespace wmma = nvcuda::wmma;
  int column = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * 16, row = (blockIdx.y * blockDim.y + threadIdx.y) * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0.0f);
  for (int k = 0; k < n; k += 16) {
    wmma::load_matrix_sync(left, a + row * n + k, n);
    wmma::load_matrix_sync(right, b + k * n + column, n);
    wmma::mma_sync(sum, left, right, sum);
  }
  wmma::store_matrix_sync(c + row * n + column, sum, n, wmma::mem_row_major);
}

template <class T>
__device__ T logistic(T x, int steps) {
  for (int step = 0; step < steps; ++step) x = T(3.7) * x * (1 - x);
  return x;
}

__global__ void iterate(float* out, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = logistic(1.0f / (i + 2), steps);
}

__global__ void iterate_double(double* out, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = logistic(1.0 / (i + 2), steps);
}

__global__ void waves(const float* in, float* out, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i];
  for (int step = 0; step < steps; ++step) x = sinf(x) + expf(-x * x) + logf(x * x + 2);
  out[i] = x;
}

__global__ void waves_fast(const float* in, float* out, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i];
  for (int step = 0; step < steps; ++step) x = __sinf(x) + __expf(-x * x) + __logf(x * x + 2);
  out[i] = x;
}

__global__ void roots(const float* in, float* out, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i];
  for (int step = 0; step < steps; ++step) x = sqrtf(x + 2) + 3 / (x + 1);
  out[i] = x;
}

__global__ void roots_double(const double* in, double* out, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double x = in[i];
  for (int step = 0; step < steps; ++step) x = sqrt(x + 2) + 3 / (x + 1);
  out[i] = x;
}

__global__ void divisors(int* out, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, count = 0;
  for (int divisor = 1; divisor <= steps; ++divisor) count += i % divisor == 0;
  out[i] = count;
}

__global__ void hash(unsigned* out, int steps) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, x = i;
  for (int step = 0; step < steps; ++step) x = ((x ^ (x >> 15)) * 0x2c1b3c6du + step) ^ (x << 7);
  out[i] = x;
}

__global__ void mandelbrot(int* out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, steps = 0;
  float re = 0, im = 0, startRe = 3.0f * x / n - 2, startIm = 3.0f * y / n - 1.5f;
  for (; steps < 256 && re * re + im * im < 4; ++steps) {
    float next = re * re - im * im + startRe;
    im = 2 * re * im + startIm;
    re = next;
  }
  out[y * n + x] = steps;
}

__global__ void attract(const float4* bodies, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 own = bodies[i];
  float pull = 0;
  for (int j = 0; j < n; ++j) {
    float4 other = bodies[j];
    float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
    float inverse = rsqrtf(x * x + y * y + z * z + 0.01f);
    pull += other.w * inverse * inverse * inverse * x;
  }
  out[i] = pull;
}
