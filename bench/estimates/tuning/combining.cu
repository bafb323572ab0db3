// Reductions, scans and histograms.

__global__ void sum_interleaved(const float* in, float* out) {
  extern __shared__ float part[];
  unsigned t = threadIdx.x;
  part[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    if (t % (2 * step) == 0) part[t] += part[t + step];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = part[0];
}

__global__ void sum_halving(const float* in, float* out) {
  extern __shared__ float part[];
  unsigned t = threadIdx.x;
  part[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) part[t] += part[t + half];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = part[0];
}

__global__ void sum_shuffles(const float* in, float* out, int n) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += in[i];
  for (int away = 16; away > 0; away /= 2) sum += __shfl_down_sync(~0u, sum, away);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

__global__ void sum_atomic(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(out, in[i]);
}

__global__ void count_large(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && in[i] > 4) atomicAdd(out, 1);
}

__global__ void largest(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicMax(out, in[i]);
}

__global__ void row_sums(const float* in, float* out, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += in[row * n + k];
  out[row] = sum;
}

__global__ void column_sums(const float* in, float* out, int n) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += in[k * n + column];
  out[column] = sum;
}

__global__ void softmax(const float* in, float* out, int n) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  float top = -1e30f, sum = 0;
  for (int k = lane; k < n; k += 32) top = fmaxf(top, in[row * n + k]);
  for (int away = 16; away > 0; away /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, away));
  for (int k = lane; k < n; k += 32) sum += expf(in[row * n + k] - top);
  for (int away = 16; away > 0; away /= 2) sum += __shfl_xor_sync(~0u, sum, away);
  for (int k = lane; k < n; k += 32) out[row * n + k] = expf(in[row * n + k] - top) / sum;
}

__global__ void scan(const int* in, int* out) {
  extern __shared__ int sums[];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  sums[t] = in[i];
  for (int away = 1; away < blockDim.x; away *= 2) {
    __syncthreads();
    int before = t >= away ? sums[t - away] : 0;
    __syncthreads();
    sums[t] += before;
  }
  out[i] = sums[t];
}

__global__ void histogram(const int* in, int* bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[in[i]], 1);
}

__global__ void histogram_shared(const int* in, int* bins, int n) {
  __shared__ int own[256];
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) own[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[in[i]], 1);
  __syncthreads();
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) atomicAdd(&bins[bin], own[bin]);
}

__global__ void weigh_shared(const int* in, float* bins, int n) {
  __shared__ float own[256];
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) own[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[in[i]], 0.5f);
  __syncthreads();
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) atomicAdd(&bins[bin], own[bin]);
}
