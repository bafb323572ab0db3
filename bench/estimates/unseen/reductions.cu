// Adds the dot product of a and b to result, with one atomic for each element.
__global__ void dot_atomic(const float* a, const float* b, float* result, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(result, a[i] * b[i]);
}

// Adds the dot product of a and b to result, with a tree in shared memory. The block size is a power of two.
__global__ void dot_tree(const float* a, const float* b, float* result, int n) {
  extern __shared__ float cache[];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  cache[t] = i < n ? a[i] * b[i] : 0.0f;
  __syncthreads();
  for (int active = blockDim.x / 2; active > 0; active >>= 1) {
    if (t < active) cache[t] += cache[t + active];
    __syncthreads();
  }
  if (t == 0) atomicAdd(result, cache[0]);
}

// Adds the dot product of a and b to result, with a grid-stride loop, shuffles and one atomic for each warp.
__global__ void dot_warps(const float* a, const float* b, float* result, int n) {
  float sum = 0.0f;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
  for (int mask = 16; mask > 0; mask >>= 1) sum += __shfl_xor_sync(0xffffffff, sum, mask);
  if (threadIdx.x % 32 == 0) atomicAdd(result, sum);
}

// Finds the smallest value in each row, with one block for each row and a tree of neighbouring pairs.
__global__ void row_minima(const int* in, int* out, int cols) {
  extern __shared__ int best[];
  int t = threadIdx.x;
  int mine = 0x7fffffff;
  for (int c = t; c < cols; c += blockDim.x) mine = min(mine, in[blockIdx.x * cols + c]);
  best[t] = mine;
  __syncthreads();
  for (int gap = 1; gap < blockDim.x; gap *= 2) {
    int left = 2 * gap * t;
    if (left + gap < blockDim.x) best[left] = min(best[left], best[left + gap]);
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = best[0];
}
