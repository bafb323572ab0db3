#include <cassert>
#include <vector>

// Host code sends this file to nvcc, which keeps shared addresses in 32 bits, as inline PTX does.
__global__ void reverse(const int* in, int* out) {
  __shared__ int unused[3];
  __shared__ int row[8];
  unused[threadIdx.x % 3] = 0;
  row[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  unsigned address = __cvta_generic_to_shared(&row[blockDim.x - 1 - threadIdx.x]);
  int value;
  asm volatile("ld.shared.b32 %0, [%1];" : "=r"(value) : "r"(address));
  assert(value > 0);
  out[threadIdx.x] = value;
}

__device__ void reverse_serial(const int* in, int* out) {
  for (int i = 0; i < 8; i++) out[i] = in[7 - i];
}

void launch(const std::vector<int*>& buffers) { reverse<<<1, 8>>>(buffers[0], buffers[1]); }
