__global__ void spread(const int* start,
                       const int* to,
                       const int* label,
                       int* next, int n) {
  // Your code goes here.
}
