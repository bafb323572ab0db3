// Many small launches, each on an allocation of its own that is never freed. The argument is their number.
#include <cstdlib>

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }

int main(int count, char** words) {
  const int launches = count > 1 ? atoi(words[1]) : 2000;
  for (int launch = 0; launch < launches; ++launch) {
    int* values;
    cudaMalloc(&values, 32 * sizeof(int));
    cudaMemset(values, 0, 32 * sizeof(int));
    add<<<1, 32>>>(values, launch);
  }
  return cudaDeviceSynchronize();
}
