#include <cstdio>

__global__ void addOne(float* x) {
  x[blockIdx.x * 256 + threadIdx.x] += 1;
}

int main() {
  const int n = 1 << 12, runs = 3;
  float *x, first;
  cudaMalloc(&x, n * sizeof(float));
  cudaMemset(x, 0, n * sizeof(float));
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);

  addOne<<<n / 256, 256>>>(x);  // The warm-up.
  cudaEventRecord(start);
  for (int run = 0; run < runs; run++)
    addOne<<<n / 256, 256>>>(x);
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);

  float ms = 0;
  cudaEventElapsedTime(&ms, start, stop);
  printf("One launch: %g ms\n", ms / runs);

  cudaMemcpy(&first, x, sizeof(float),
             cudaMemcpyDeviceToHost);
  printf("x[0] is %g\n", first);
  cudaFree(x);
}
