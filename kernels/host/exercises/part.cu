__global__ void twice(int* data, int first,
                      int length, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (first + i < n) data[first + i] *= 2;
}
