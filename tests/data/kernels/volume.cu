__constant__ double weights[3] = {0.25, 0.5, 0.25};

__global__ void smooth(const double* in, double* out, int nx, int ny, int nz) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= nx || y >= ny || z >= nz) return;
  double sum = 0;
  for (int d = -1; d <= 1; d++) sum += weights[d + 1] * in[(min(max(z + d, 0), nz - 1) * ny + y) * nx + x];
  out[(z * ny + y) * nx + x] = sqrt(sum);
}
