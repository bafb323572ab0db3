__global__ void mirror(const unsigned char* in,
                       unsigned char* out,
                       int width, int height) {
  // Your code goes here.
}
