// Counts the steps, up to limit, after which each point of a picture of the Mandelbrot set escapes.
__global__ void mandelbrot(int* steps, int width, int height, int limit) {
  int px = blockIdx.x * blockDim.x + threadIdx.x;
  int py = blockIdx.y * blockDim.y + threadIdx.y;
  if (px >= width || py >= height) return;
  float cx = -2.0f + 3.0f * px / width;
  float cy = -1.2f + 2.4f * py / height;
  float x = 0.0f, y = 0.0f;
  int step = 0;
  while (step < limit && x * x + y * y <= 4.0f) {
    float next = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next;
    step++;
  }
  steps[py * width + px] = step;
}

// Evaluates a polynomial at a tenth of each input by Horner's rule.
__global__ void horner(const float* in, const float* coefficients, float* out, int n, int degree) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = 0.1f * in[i];
  float value = coefficients[degree];
  for (int k = degree - 1; k >= 0; k--) value = value * x + coefficients[k];
  out[i] = value;
}

// Writes each thread's share of pi, from the midpoint rule for 4 / (1 + x * x) in double precision.
__global__ void integrate_pi(double* shares, int intervals) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  double h = 1.0 / intervals;
  double sum = 0.0;
  for (int i = id; i < intervals; i += gridDim.x * blockDim.x) {
    double x = (i + 0.5) * h;
    sum += 4.0 / (1.0 + x * x);
  }
  shares[id] = sum * h;
}

// Adds up the damped harmonics of a sound at each of n moments.
__global__ void harmonics(const float* moments, float* out, int n, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float t = moments[i];
  float sum = 0.0f;
  for (int k = 1; k <= count; k++) sum += expf(-0.01f * k * t) * sinf(k * t) / k;
  out[i] = sum;
}

// Finds the greatest common divisor of each pair by Euclid's algorithm.
__global__ void pair_gcd(const int* a, const int* b, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int x = a[i], y = b[i];
  while (y != 0) {
    int rest = x % y;
    x = y;
    y = rest;
  }
  out[i] = x;
}
