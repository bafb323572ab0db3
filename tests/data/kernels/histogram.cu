#include <stdint.h>

__global__ void histogram(const uint8_t* data, unsigned* bins, int* largest, int n) {
  __shared__ unsigned counts[10];
  for (int b = threadIdx.x; b < 10; b += blockDim.x) counts[b] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    atomicAdd(&counts[data[i] % 10], 1);
    atomicMax(largest, data[i]);
  }
  __syncthreads();
  for (int b = threadIdx.x; b < 10; b += blockDim.x) atomicAdd(&bins[b], counts[b]);
}
