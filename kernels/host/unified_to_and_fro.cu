#include <cstdio>

__global__ void doubleIt(int* x) {
  x[threadIdx.x] *= 2;
}

int main() {
  int* x;
  cudaMallocManaged(&x, 8 * sizeof(int));
  for (int i = 0; i < 8; i++)
    x[i] = i + 1;

  for (int round = 0; round < 3; round++) {
    doubleIt<<<1, 8>>>(x);
    cudaDeviceSynchronize();
    x[0] += 1;
  }

  printf("x[0] is %d\n", x[0]);
  cudaFree(x);
}
