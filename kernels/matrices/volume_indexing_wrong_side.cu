__global__ void label(int* out, int nx, int ny,
                      int nz) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= nx || y >= ny || z >= nz) return;
  int i = (z * nz + y) * nx + x;
  out[i] = 100 * z + 10 * y + x;
}

// The same job, as one thread would do it.
__device__ void serial(int* out, int nx, int ny,
                       int nz) {
  for (int z = 0; z < nz; z++)
    for (int y = 0; y < ny; y++)
      for (int x = 0; x < nx; x++)
        *out++ = 100 * z + 10 * y + x;
}
