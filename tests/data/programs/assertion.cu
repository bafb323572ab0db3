// A failed assertion or a trap spoils every later call.
#include <cassert>
#include <cstdio>

__global__ void check(int n) {
  if (threadIdx.x == 0) printf("checking\n");
  assert(threadIdx.x < n);
}
__global__ void stop() { __trap(); }

int main(int argc, char**) {
  argc > 1 ? stop<<<1, 1>>>() : check<<<1, dim3(4, 1)>>>(3);
  printf("launch: %s\n", cudaGetErrorName(cudaGetLastError()));
  printf("sync: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  printf("last: %s\n", cudaGetErrorName(cudaGetLastError()));
  printf("last again: %s\n", cudaGetErrorName(cudaGetLastError()));
  int* p;
  int count;
  printf("malloc: %s\n", cudaGetErrorName(cudaMalloc(&p, 4)));
  printf("count: %s\n", cudaGetErrorName(cudaGetDeviceCount(&count)));
  printf("reset: %s\n", cudaGetErrorName(cudaDeviceReset()));
}
