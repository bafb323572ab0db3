// Threads that wait at different barriers.
__global__ void apart(int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int pass = 0; pass < 2; ++pass) {
    if (i % 2 == 0) {
      __syncthreads();
      out[i] = pass;
    } else {
      out[i] = -pass;
      __syncthreads();
    }
  }
}
