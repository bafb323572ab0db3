// Adds a vector to *total, with one atomic for each element.
__global__ void sum_atomic(const float* in, float* total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(total, in[i]);
}

// Adds a vector to *total by a tree of neighbouring pairs, with one shared float for each thread.
__global__ void sum_interleaved(const float* in, float* total, int n) {
  extern __shared__ float partial[];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  partial[t] = i < n ? in[i] : 0.0f;
  __syncthreads();
  for (int step = 1; step < blockDim.x; step *= 2) {
    if (t % (2 * step) == 0) partial[t] += partial[t + step];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, partial[0]);
}

// Adds a vector to *total by a tree of halves, with two elements and one shared float for each thread.
__global__ void sum_halving(const float* in, float* total, int n) {
  extern __shared__ float partial[];
  int t = threadIdx.x;
  int i = 2 * blockIdx.x * blockDim.x + t;
  float sum = i < n ? in[i] : 0.0f;
  if (i + blockDim.x < n) sum += in[i + blockDim.x];
  partial[t] = sum;
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) partial[t] += partial[t + step];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, partial[0]);
}

// Adds a vector to *total by a grid-stride loop and shuffles, with one atomic for each warp.
__global__ void sum_shuffle(const float* in, float* total, int n) {
  float sum = 0.0f;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += in[i];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}
