// A tiled product with no guards. ROUND_UP lets a test choose how the grid is rounded.
#include "solve.h"
#ifndef ROUND_UP
#define ROUND_UP 0
#endif
constexpr int TILE = 16;
__global__ void multiply(const float* a, const float* b, float* c, int inner, int cols) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
  float sum = 0;
  for (int base = 0; base < inner; base += TILE) {
    left[y][x] = a[row * inner + base + x];
    right[y][x] = b[(base + y) * cols + col];
    __syncthreads();
    for (int i = 0; i < TILE; i++) sum += left[y][i] * right[i][x];
    __syncthreads();
  }
  c[row * cols + col] = sum;
}
void solve(const float* A, const float* B, float* C, int M, int K, int N) {
  multiply<<<dim3((N + ROUND_UP) / TILE, (M + ROUND_UP) / TILE), dim3(TILE, TILE)>>>(A, B, C, K, N);
  cudaDeviceSynchronize();
}
