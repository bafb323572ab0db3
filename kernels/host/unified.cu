#include <cstdio>

__global__ void doubleIt(int* x) {
  x[threadIdx.x] *= 2;
}

int main() {
  int* x;
  cudaMallocManaged(&x, 8 * sizeof(int));
  for (int i = 0; i < 8; i++)
    x[i] = i + 1;

  doubleIt<<<1, 8>>>(x);
  cudaDeviceSynchronize();

  printf("x[0] is %d\n", x[0]);
  cudaFree(x);
}
