// Launches one warp for each line of standard input: the bytes of an access, then 32 lanes' element indices, with -1
// for a lane that takes no part. Each lane reads and writes its element once in global memory and once in shared
// memory.
#include <cstdio>

struct Lanes {
  int index[32];
};

template <class T>
__global__ void visit(const T* in, T* out, const __grid_constant__ Lanes lanes) {
  __shared__ T tile[1024];
  int i = lanes.index[threadIdx.x];
  if (i >= 0) tile[i] = in[i];
  __syncthreads();
  if (i >= 0) out[i] = tile[i];
}

int main() {
  void *in, *out;
  cudaMalloc(&in, 1024 * 16);
  cudaMalloc(&out, 1024 * 16);
  cudaMemset(in, 0, 1024 * 16);
  for (int bytes; scanf("%d", &bytes) == 1;) {
    Lanes lanes;
    for (int& index : lanes.index) {
      if (scanf("%d", &index) != 1) return 1;
    }
    if (bytes == 1) visit<<<1, 32>>>((char*)in, (char*)out, lanes);
    if (bytes == 2) visit<<<1, 32>>>((short*)in, (short*)out, lanes);
    if (bytes == 4) visit<<<1, 32>>>((float*)in, (float*)out, lanes);
    if (bytes == 8) visit<<<1, 32>>>((double*)in, (double*)out, lanes);
    if (bytes == 16) visit<<<1, 32>>>((float4*)in, (float4*)out, lanes);
  }
  return cudaDeviceSynchronize();
}
