// The job of every rung, as one thread would do
// it.
__device__ int serial(const int* in, int n) {
  int total = 0;
  for (int i = 0; i < n; i++)
    total += in[i];
  return total;
}
