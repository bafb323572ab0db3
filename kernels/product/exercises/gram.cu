__global__ void gram(const int* a, int* c,
                     int n) {
  int col = blockIdx.x * 16 + threadIdx.x;
  int row = blockIdx.y * 16 + threadIdx.y;
  int sum = 0;
  for (int k = 0; k < n; k++)
    sum += a[row * n + k] * a[col * n + k];
  c[row * n + col] = sum;
}
