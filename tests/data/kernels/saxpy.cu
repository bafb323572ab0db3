#include <cuda_runtime.h>
#include <stdio.h>

__global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] / 7 + y[i] * 0.1f;
}

void saxpy_serial(int n, float a, const float* x, float* y) {
  for (int i = 0; i < n; i++) y[i] = a * x[i] / 7 + y[i] * 0.1f;
}
