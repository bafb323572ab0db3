// Launches of the usual sizes, right and wrong, for making small. The tests find each by its kernel's name.
#define BLOCK 256
#define RADIUS 2
constexpr int kTile = 16, kSide = 40;

__global__ void axpy(int n, float a, int bias, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + bias;
}

__global__ void transpose(const float* in, float* out, int rows, int cols) {
  __shared__ float tile[kTile][kTile + 1];
  int x = blockIdx.x * kTile + threadIdx.x, y = blockIdx.y * kTile + threadIdx.y;
  if (x < cols && y < rows) tile[threadIdx.y][threadIdx.x] = in[y * cols + x];
  __syncthreads();
  x = blockIdx.y * kTile + threadIdx.x, y = blockIdx.x * kTile + threadIdx.y;
  if (x < rows && y < cols) out[y * rows + x] = tile[threadIdx.x][threadIdx.y];
}

template <class T, int Threads>
__global__ void sum(const T* in, T* out) {
  __shared__ T part[Threads];
  part[threadIdx.x] = in[blockIdx.x * Threads + threadIdx.x];
  for (int half = Threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}

__global__ void reverse(const float* in, float* out) {
  __shared__ float held[64];
  held[threadIdx.x] = in[blockIdx.x * 64 + threadIdx.x];
  __syncthreads();
  out[blockIdx.x * 64 + threadIdx.x] = held[64 - 1 - threadIdx.x];
}

__global__ void lastPair(const float* in, float* out) {
  __shared__ float part[BLOCK];
  part[threadIdx.x] = in[blockIdx.x * BLOCK + threadIdx.x];
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = part[0] + part[20];
}

__global__ void stencil(const float* in, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i - RADIUS] + in[i + RADIUS];
}

__global__ void unguarded(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i] / n;
}

__global__ void shortOfShared(const float* in, float* out) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
  out[blockIdx.x * blockDim.x + threadIdx.x] = staged[threadIdx.x];
}

__global__ void lateSlip(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i + i / 999];
}

template <class T>
T* allocate(int count) {
  T* pointer;
  cudaMalloc(&pointer, count * sizeof(T));
  return pointer;
}

template <class T>
T* input(int count) {
  static T values[4096];
  for (int i = 0; i < count; i++) values[i] = i * 37 % 101 - 50;
  T* pointer = allocate<T>(count);
  cudaMemcpy(pointer, values, count * sizeof(T), cudaMemcpyHostToDevice);
  return pointer;
}

int main() {
  axpy<<<4, 256>>>(1000, 0.25f, 77, input<float>(1000), allocate<float>(1000));
  const int tiles = (kSide + kTile - 1) / kTile;
  transpose<<<dim3(tiles, tiles), dim3(kTile, kTile)>>>(input<float>(kSide * kSide), allocate<float>(kSide * kSide),
                                                        kSide, kSide);
  sum<double, BLOCK><<<4, BLOCK>>>(input<double>(4 * BLOCK), allocate<double>(4));
  reverse<<<8, 64>>>(input<float>(512), allocate<float>(512));
  lastPair<<<4, BLOCK>>>(input<float>(4 * BLOCK), allocate<float>(4));
  stencil<<<4, 128>>>(input<float>(512 + 2 * RADIUS) + RADIUS, allocate<float>(512));
  unguarded<<<4, 256>>>(input<float>(1000), allocate<float>(1000), 1000);
  shortOfShared<<<4, 128, 128>>>(input<float>(512), allocate<float>(512));
  lateSlip<<<4, 256>>>(input<float>(1000), allocate<float>(1000), 1000);
}
