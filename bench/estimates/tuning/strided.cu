// Adds two vectors, giving each thread one run of neighbouring elements.
__global__ void add_runs(const float* a, const float* b, float* c, int n) {
  int threads = gridDim.x * blockDim.x;
  int run = (n + threads - 1) / threads;
  int start = (blockIdx.x * blockDim.x + threadIdx.x) * run;
  int end = min(start + run, n);
  for (int i = start; i < end; i++) c[i] = a[i] + b[i];
}

// Keeps every stride-th sample of a signal, n samples in all.
__global__ void downsample(const float* in, float* out, int n, int stride) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i * stride];
}

// Looks up each of n indices in a table.
__global__ void gather(const float* table, const int* idx, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = table[idx[i]];
}
