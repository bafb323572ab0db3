// in has four rows: all the x, all the y, all
// the z, and all the masses.
__global__ void pick(const int* in, int* out) {
  int t = threadIdx.x;
  const int* mass = in + 3 * 32;
  out[t] = mass[t];
}

// The same job, as one thread would do it.
__device__ void serial(const int* in, int* out) {
  for (int i = 0; i < 32; i++)
    out[i] = in[3 * 32 + i];
}
