#include <chrono>
#include <cstdio>
using namespace std::chrono;

__global__ void addOne(float* x) {
  x[blockIdx.x * 256 + threadIdx.x] += 1;
}

int main() {
  const int n = 1 << 12;
  float *x, first;
  cudaMalloc(&x, n * sizeof(float));
  cudaMemset(x, 0, n * sizeof(float));

  auto start = steady_clock::now();
  addOne<<<n / 256, 256>>>(x);
  auto stop = steady_clock::now();

  duration<float> took = stop - start;
  printf("One launch: %g ms\n",
         1000 * took.count());

  cudaMemcpy(&first, x, sizeof(float),
             cudaMemcpyDeviceToHost);
  printf("x[0] is %g\n", first);
  cudaFree(x);
}
