__device__ unsigned finished;

// The block that ends last adds up what the others have published.
__global__ void lastBlock(const int* in, volatile int* parts, int* out) {
  __shared__ int sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, in[blockIdx.x * blockDim.x + threadIdx.x]);
  __syncthreads();
  if (threadIdx.x != 0) return;
  parts[blockIdx.x] = sum;
  __threadfence();
  if (atomicInc(&finished, gridDim.x) != gridDim.x - 1) return;
  int total = 0;
  for (int b = 0; b < gridDim.x; b++) total += parts[b];
  *out = total;
}
