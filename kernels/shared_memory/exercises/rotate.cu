__global__ void rotate(int* data) {
  int t = threadIdx.x, b = blockDim.x;
  int* part = data + blockIdx.x * b;
  part[t] = part[(t + 1) % b];
}
