// Usage: timed KERNEL N BLOCK_X BLOCK_Y. Prints a kernel's median time in milliseconds, with nothing of warpwalk's.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

__global__ void add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

__global__ void transpose(const float* a, float* c, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n) c[x * n + y] = a[y * n + x];
}

__global__ void product(const float* a, const float* b, float* c, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}

int main(int, char** words) {
  const std::string kernel = words[1];
  const int n = atoi(words[2]);
  const dim3 block(atoi(words[3]), atoi(words[4]));
  const dim3 grid((n + block.x - 1) / block.x, kernel == "add" ? 1 : (n + block.y - 1) / block.y);
  std::vector<float> values(kernel == "add" ? n : size_t(n) * n);
  for (float& value : values) value = rand() % 100;
  float *a, *b, *c;
  for (float** buffer : {&a, &b, &c}) {
    cudaMalloc(buffer, values.size() * sizeof(float));
    cudaMemcpy(*buffer, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice);
  }
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  std::vector<float> times(41);
  for (float& time : times) {
    cudaEventRecord(start);
    if (kernel == "add") add<<<grid, block>>>(a, b, c, n);
    if (kernel == "transpose") transpose<<<grid, block>>>(a, c, n);
    if (kernel == "product") product<<<grid, block>>>(a, b, c, n);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&time, start, stop);
  }
  std::sort(times.begin() + 10, times.end());
  printf("%g\n", times[25]);
  return cudaGetLastError();
}
