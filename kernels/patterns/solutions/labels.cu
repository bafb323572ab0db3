__global__ void spread(const int* start,
                       const int* to,
                       const int* label,
                       int* next, int n) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v >= n) return;
  int best = label[v];
  for (int e = start[v]; e < start[v + 1]; e++)
    best = max(best, label[to[e]]);
  next[v] = best;
}

// The same job, as one thread would do it.
__device__ void serial(const int* start,
                       const int* to,
                       const int* label,
                       int* next, int n) {
  for (int v = 0; v < n; v++)
    next[v] = label[v];
  for (int e = 0, v = 0; e < start[n]; e++) {
    while (e >= start[v + 1])
      v++;
    next[v] = max(next[v], label[to[e]]);
  }
}
