#include <cstdio>

__global__ void doubleIt(float* x) {
  x[blockIdx.x * 256 + threadIdx.x] *= 2;
}

int main() {
  const int part = 1 << 18, n = 2 * part;
  const size_t bytes = part * sizeof(float);
  float *host, *x;
  cudaMallocHost(&host, 2 * bytes);
  cudaMalloc(&x, 2 * bytes);
  for (int i = 0; i < n; i++)
    host[i] = 3;

  cudaStream_t s[2];
  for (auto& each : s)
    cudaStreamCreate(&each);
  for (int k = 0; k < 2; k++) {
    float *h = host + k * part, *d = x + k * part;
    cudaStream_t own = s[k];
    cudaMemcpyAsync(d, h, bytes,
                    cudaMemcpyHostToDevice, own);
    doubleIt<<<part / 256, 256, 0, own>>>(d);
    cudaMemcpyAsync(h, d, bytes,
                    cudaMemcpyDeviceToHost, own);
  }
  cudaDeviceSynchronize();
  printf("The last value is %g\n", host[n - 1]);

  for (auto each : s)
    cudaStreamDestroy(each);
  cudaFree(x);
  cudaFreeHost(host);
}
