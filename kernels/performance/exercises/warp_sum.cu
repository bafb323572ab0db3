__global__ void sum(const int* in, int* out,
                    int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // Your code goes here.
}
