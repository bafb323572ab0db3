// Row d of found lists the size[d] nodes that
// are d steps away. This fills row d + 1.
__global__ void spread(const int* start,
                       const int* to, int* steps,
                       int* found, int* size,
                       int n, int d) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t >= size[d]) return;
  int v = found[d * n + t];
  for (int e = start[v]; e < start[v + 1]; e++) {
    int w = to[e];
    if (atomicCAS(&steps[w], -1, d + 1) == -1) {
      int place = atomicAdd(&size[d + 1], 1);
      found[(d + 1) * n + place] = w;
    }
  }
}

// The same job, as one thread would do it.
__device__ void serial(const int* start,
                       const int* to, int* steps,
                       int n) {
  for (int d = 0; d < n; d++)
    for (int v = 0; v < n; v++) {
      if (steps[v] != d) continue;
      for (int e = start[v]; e < start[v + 1];
           e++) {
        if (steps[to[e]] == -1)
          steps[to[e]] = d + 1;
      }
    }
}
