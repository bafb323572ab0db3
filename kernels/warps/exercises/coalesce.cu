__global__ void copy(const int* in, int* out,
                     int n) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  int threads = blockDim.x * gridDim.x;
  int each = (n + threads - 1) / threads;
  for (int k = 0; k < each; k++) {
    int i = id * each + k;
    if (i < n) out[i] = in[i];
  }
}
