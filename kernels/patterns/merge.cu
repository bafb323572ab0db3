// How many elements of x are less than v?
__device__ int below(const int* x, int n, int v) {
  int low = 0, high = n;
  while (low < high) {
    int mid = (low + high) / 2;
    if (x[mid] < v)
      low = mid + 1;
    else
      high = mid;
  }
  return low;
}

// a and b are sorted, and have n elements each.
__global__ void merge(const int* a, const int* b,
                      int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int u = a[i], v = b[i];
  out[i + below(b, n, u)] = u;
  // In a tie, those of a go first.
  out[i + below(a, n, v + 1)] = v;
}

// The same job, as one thread would do it.
__device__ void serial(const int* a, const int* b,
                       int* out, int n) {
  for (int i = 0, j = 0; i + j < 2 * n;) {
    int k = i + j;
    if (j == n || (i < n && a[i] <= b[j]))
      out[k] = a[i++];
    else
      out[k] = b[j++];
  }
}
