// Counts values in bins of equal width, with one global atomic for each value.
__global__ void tally_direct(const int* in, unsigned* bins, int width, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[in[i] / width], 1u);
}

// Counts values in bins of equal width, in a shared copy that each block adds to the result at its end.
__global__ void tally_private(const int* in, unsigned* bins, int width, int count, int n) {
  extern __shared__ unsigned copy[];
  for (int b = threadIdx.x; b < count; b += blockDim.x) copy[b] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&copy[in[i] / width], 1u);
  }
  __syncthreads();
  for (int b = threadIdx.x; b < count; b += blockDim.x) {
    if (copy[b] > 0) atomicAdd(&bins[b], copy[b]);
  }
}

// Counts the letters a to z in a text, in shared memory, with one thread for each character and at least 26 a block.
__global__ void count_letters(const char* text, unsigned* bins, int n) {
  __shared__ unsigned letters[26];
  if (threadIdx.x < 26) letters[threadIdx.x] = 0;
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    int letter = text[i] - 'a';
    if (letter >= 0 && letter < 26) atomicAdd(&letters[letter], 1u);
  }
  __syncthreads();
  if (threadIdx.x < 26) atomicAdd(&bins[threadIdx.x], letters[threadIdx.x]);
}
