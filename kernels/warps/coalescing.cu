__global__ void pick(const int* in, int* out,
                     int stride, int first) {
  int t = threadIdx.x;
  out[t] = in[first + t * stride];
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out,
                       int stride, int first) {
  for (int i = 0; i < 32; i++)
    out[i] = in[first + i * stride];
}
