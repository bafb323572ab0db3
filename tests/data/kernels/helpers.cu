#include <assert.h>

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ void order(int& low, int& high) {
  if (low <= high) return;
  int kept = low;
  low = high;
  high = kept;
}
__device__ int twice(int x) { return 2 * x; }
__device__ int square(int x) { return x * x; }
__device__ int (*const operations[2])(int) = {twice, square};

__global__ void helpers(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int window[3];
  for (int k = 0; k < 3; k++) window[k] = in[(i + k) % n];
  order(window[0], window[1]);
  order(window[1], window[2]);
  order(window[0], window[1]);
  assert(window[0] <= window[2]);
  int median = window[1];
  switch (i % 3) {
    case 0: median = fibonacci(median); break;
    case 1: median = operations[i % 2](median); break;
    default: printf("%d: %5.2f %s\n", i, median / 4.0, "quarters");
  }
  out[i] = median;
}
