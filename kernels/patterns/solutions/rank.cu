__global__ void sort(const int* in, int* out,
                     int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int own = in[i], place = 0;
  for (int j = 0; j < n; j++) {
    bool isTie = in[j] == own;
    place += isTie ? j < i : in[j] < own;
  }
  out[place] = own;
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int n) {
  for (int i = 0; i < n; i++) {
    int j = i;
    for (; j > 0 && out[j - 1] > in[i]; j--)
      out[j] = out[j - 1];
    out[j] = in[i];
  }
}
