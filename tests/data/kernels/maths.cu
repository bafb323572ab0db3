#include <cmath>

// The toolkit builds these functions from .approx instructions, so the devices may differ in the last digits.
__global__ void maths(const float* in, double* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = in[i];
  out[i] = expf(x / 4) + logf(x) + sinf(x * 1e6f) + powf(x, 1.5f) + rsqrtf(x) + __cosf(x) + tanhf(x) + cos(x * 1e12) +
           exp(double(x)) + atan2(double(x), 3.0);
}
