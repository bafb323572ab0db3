#include <cstdio>

// The GPU runs this, once in each thread.
__global__ void doubleIt(int* data) {
  int i = threadIdx.x;
  data[i] = 2 * data[i];
}

// The CPU runs this.
int main() {
  int here[4] = {3, 1, 4, 5};
  size_t bytes = 4 * sizeof(int);

  int* data;
  cudaMalloc(&data, bytes);
  cudaMemcpy(data, here, bytes,
             cudaMemcpyHostToDevice);
  doubleIt<<<1, 4>>>(data);
  cudaFree(data);

  printf("The host has %d %d %d %d\n", here[0],
         here[1], here[2], here[3]);
}
