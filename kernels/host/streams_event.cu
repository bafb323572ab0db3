#include <cstdio>

__global__ void doubleIt(int* x) { *x *= 2; }
__global__ void addOne(int* x) { *x += 1; }

int main() {
  int value = 3, *x;
  cudaMalloc(&x, sizeof(int));
  cudaMemcpy(x, &value, sizeof(int),
             cudaMemcpyHostToDevice);
  cudaStream_t a, b;
  cudaStreamCreate(&a);
  cudaStreamCreate(&b);
  cudaEvent_t added;
  cudaEventCreate(&added);

  addOne<<<1, 1, 0, a>>>(x);
  cudaEventRecord(added, a);
  cudaStreamWaitEvent(b, added);
  doubleIt<<<1, 1, 0, b>>>(x);
  addOne<<<1, 1, 0, b>>>(x);

  cudaMemcpy(&value, x, sizeof(int),
             cudaMemcpyDeviceToHost);
  printf("The value is %d\n", value);
  cudaFree(x);
}
