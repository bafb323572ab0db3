__global__ void sort(const int* in, int* out,
                     int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int own = in[i], place = 0;
  for (int j = 0; j < n; j++) {
    place += in[j] < own;
  }
  out[place] = own;
}
