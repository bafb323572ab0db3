__global__ void rotate(int* data) {
  int t = threadIdx.x, b = blockDim.x;
  int* part = data + blockIdx.x * b;
  int next = part[(t + 1) % b];
  __syncthreads();
  part[t] = next;
}

// The same job, as one thread would do it.
__device__ void serial(int* data, int n, int b) {
  for (int* p = data; p < data + n; p += b) {
    int first = p[0];
    for (int i = 1; i < b; i++)
      p[i - 1] = p[i];
    p[b - 1] = first;
  }
}
