__global__ void transpose(const int* in, int* out,
                          int rows, int cols) {
  int tx = threadIdx.x, ty = threadIdx.y;
  int col = blockIdx.x * 32 + tx;
  int row = blockIdx.y * 32 + ty;
  if (row < rows && col < cols)
    out[col * rows + row] = in[row * cols + col];
}
