// Counts bytes into 256 bins, with one global atomic for each byte.
__global__ void histogram_global(const unsigned char* in, unsigned int* bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[in[i]], 1u);
}

// Counts bytes into 256 bins in a grid-stride loop, with a shared copy of the bins for each block.
__global__ void histogram_shared(const unsigned char* in, unsigned int* bins, int n) {
  __shared__ unsigned int counts[256];
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) counts[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&counts[in[i]], 1u);
  __syncthreads();
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) {
    if (counts[bin] > 0) atomicAdd(&bins[bin], counts[bin]);
  }
}
