// Each thread makes 4 neighbouring results.
__global__ void merge(const int* a, const int* b,
                      int* out, int n) {
  int k =
      4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (k >= 2 * n) return;

  // How many of the first k results are from a?
  int i = max(k - n, 0), high = min(k, n);
  while (i < high) {
    int mid = (i + high) / 2;
    if (a[mid] <= b[k - mid - 1])
      i = mid + 1;
    else
      high = mid;
  }

  int j = k - i, end = min(k + 4, 2 * n);
  for (; k < end; k++) {
    bool fromA =
        j == n || (i < n && a[i] <= b[j]);
    out[k] = fromA ? a[i++] : b[j++];
  }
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
