__global__ void transposed(const int* start,
                           const int* column,
                           const int* value,
                           const int* x, int* y,
                           int n) {
  // Your code goes here.
}
