__global__ void add(const int* a, const int* b,
                    int* c, int rows, int cols) {
  // Your code goes here.
}
