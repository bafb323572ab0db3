#include <cstdio>

__global__ void fill(int* data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = 7;
}

int main() {
  int* data;
  cudaMalloc(&data, 2048 * sizeof(int));

  fill<<<1, 2048>>>(data);
  cudaError_t error = cudaDeviceSynchronize();
  printf("The wait reports %s\n",
         error == cudaSuccess ? "success"
                              : "an error");
  cudaFree(data);
}
