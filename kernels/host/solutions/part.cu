__global__ void twice(int* data, int first,
                      int length) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < length) data[first + i] *= 2;
}

// The same job, as one thread would do it.
__device__ void serial(int* data, int first,
                       int length) {
  for (int i = first; i < first + length; i++)
    data[i] += data[i];
}
