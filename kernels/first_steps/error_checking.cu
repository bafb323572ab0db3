#include <cstdio>
#include <cstdlib>

__global__ void fill(int* data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = 7;
}

void check(cudaError_t error, const char* what) {
  if (error == cudaSuccess) return;
  printf("%s failed: %s\n", what,
         cudaGetErrorString(error));
  exit(1);
}

int main() {
  int here[2048] = {};
  int* data;
  check(cudaMalloc(&data, sizeof(here)),
        "Allocating");

  fill<<<8, 256>>>(data);
  check(cudaGetLastError(), "The launch");
  check(cudaDeviceSynchronize(), "The kernel");

  check(cudaMemcpy(here, data, sizeof(here),
                   cudaMemcpyDeviceToHost),
        "Copying");
  check(cudaFree(data), "Freeing");
  printf("The first value is %d\n", here[0]);
}
