// x has a place for each thread, and b is a
// power of two.
__global__ void sum(const int* in, int* out,
                    int n) {
  extern __shared__ int x[];
  int t = threadIdx.x, b = blockDim.x;
  int i = blockIdx.x * b + t;
  // Your code goes here.
}
