__global__ void rmsNorm(const float* in,
                        const float* gain,
                        float* out, int n) {
  // Your code goes here.
}
