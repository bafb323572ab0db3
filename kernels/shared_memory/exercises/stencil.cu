// s has blockDim.x + 4 elements, and a block has
// 4 threads or more.
__global__ void blur(const int* in, int* out,
                     int n) {
  extern __shared__ int s[];
  int t = threadIdx.x, b = blockDim.x;
  int i = blockIdx.x * b + t;
  if (i >= n) return;
  int sum = 0;
  for (int k = 0; k < 5; k++)
    sum += in[i + k];
  out[i] = sum;
}
