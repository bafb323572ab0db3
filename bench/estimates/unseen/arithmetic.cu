// Follows a Lorenz system from each starting point with Euler steps, and stores its last x.
__global__ void lorenz(const float* start, float* out, float dt, int steps, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float x = start[i], y = 1.0f, z = 1.0f;
    for (int s = 0; s < steps; s++) {
      float dx = 10.0f * (y - x);
      float dy = x * (28.0f - z) - y;
      float dz = x * y - (8.0f / 3.0f) * z;
      x += dt * dx;
      y += dt * dy;
      z += dt * dz;
    }
    out[i] = x;
  }
}

// Solves Kepler's equation for each mean anomaly with a fixed number of Newton steps, in double precision.
__global__ void kepler(const double* mean, double* out, double eccentricity, int steps, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double m = mean[i];
  double e = m;
  for (int s = 0; s < steps; s++) e -= (e - eccentricity * sin(e) - m) / (1.0 - eccentricity * cos(e));
  out[i] = e;
}

// Prices European call options with the Black-Scholes formula.
__global__ void price_calls(const float* spot, const float* strike, const float* years, float* out, float rate,
                            float volatility, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float s = spot[i], k = strike[i], t = years[i];
  float spread = volatility * sqrtf(t);
  float d1 = (logf(s / k) + (rate + 0.5f * volatility * volatility) * t) / spread;
  float d2 = d1 - spread;
  out[i] = 0.5f * (s * erfcf(-d1 * 0.70710678f) - k * expf(-rate * t) * erfcf(-d2 * 0.70710678f));
}

// Raises each number to a power modulo another number, by repeated squaring.
__global__ void power_mod(const unsigned* in, unsigned* out, unsigned exponent, unsigned modulus, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned long long base = in[i] % modulus;
  unsigned long long result = 1;
  for (unsigned e = exponent; e > 0; e >>= 1) {
    if (e & 1) result = result * base % modulus;
    base = base * base % modulus;
  }
  out[i] = (unsigned)result;
}
