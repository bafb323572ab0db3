// Mixes two signals in the proportion t, giving each thread one contiguous share of the samples.
__global__ void crossfade_shares(const float* a, const float* b, float* out, float t, int n) {
  int threads = gridDim.x * blockDim.x;
  int share = (n + threads - 1) / threads;
  int begin = (blockIdx.x * blockDim.x + threadIdx.x) * share;
  int end = min(begin + share, n);
  for (int i = begin; i < end; i++) out[i] = (1.0f - t) * a[i] + t * b[i];
}

// Splits interleaved 16-bit audio into one track for each channel, with one thread for each frame.
__global__ void split_channels(const short* in, short* out, int frames, int channels) {
  int frame = blockIdx.x * blockDim.x + threadIdx.x;
  if (frame >= frames) return;
  for (int c = 0; c < channels; c++) out[c * frames + frame] = in[frame * channels + c];
}

// Copies the rows of a table that ids names, with x along a row and y across the rows.
__global__ void look_up_rows(const float* table, const int* ids, float* out, int count, int width) {
  int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= count) return;
  int id = ids[row];
  for (int c = threadIdx.x; c < width; c += blockDim.x) out[row * width + c] = table[id * width + c];
}

// Finds the difference of potential along each edge of a graph.
__global__ void edge_drops(const double* potential, const int* from, const int* to, double* drop, int edges) {
  int e = blockIdx.x * blockDim.x + threadIdx.x;
  if (e < edges) drop[e] = potential[from[e]] - potential[to[e]];
}
