__global__ void square(const int* in, int* out,
                       int n) {
  // Your code goes here.
}
