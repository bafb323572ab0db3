// One thread with a long loop, for `explain --thread`.
__global__ void sumRemainders(int* out, int passes) {
  int sum = 0;
  for (int i = 0; i < passes; ++i) sum += i % 7;
  *out = sum;
}
