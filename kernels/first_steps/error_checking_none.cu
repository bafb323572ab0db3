#include <cstdio>

__global__ void fill(int* data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = 7;
}

int main() {
  int here[2048] = {};
  int* data;
  cudaMalloc(&data, sizeof(here));

  fill<<<1, 2048>>>(data);

  cudaMemcpy(here, data, sizeof(here),
             cudaMemcpyDeviceToHost);
  cudaFree(data);
  printf("The first value is %d\n", here[0]);
}
