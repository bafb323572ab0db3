#include <mma.h>
using namespace nvcuda::wmma;

// One warp makes a 16 x 16 tile of c.
__global__ void matmul(const half* a,
                       const half* b, float* c,
                       int n) {
  fragment<matrix_a, 16, 16, 16, half, row_major>
      fa;
  fragment<matrix_b, 16, 16, 16, half, col_major>
      fb;
  fragment<accumulator, 16, 16, 16, float> sum;
  int row = 16 * blockIdx.y;
  int col = 16 * blockIdx.x;

  fill_fragment(sum, 0);
  for (int k = 0; k < n; k += 16) {
    load_matrix_sync(fa, a + row * n + k, n);
    load_matrix_sync(fb, b + k * n + col, n);
    mma_sync(sum, fa, fb, sum);
  }
  store_matrix_sync(c + row * n + col, sum, n,
                    mem_row_major);
}

// The same job, as one thread would do it.
__device__ void serial(const half* a,
                       const half* b, float* c,
                       int n) {
  for (int row = 0; row < n; row++)
    for (int col = 0; col < n; col++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += float(a[row * n + k]) *
               float(b[k * n + col]);
      c[row * n + col] = sum;
    }
}
